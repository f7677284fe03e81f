/** Made from the Python source by schemas/generate.py. */

// prettier-ignore
export const CHARACTERS = {
  "unsafe": "[\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069\\ud800-\\udfff]",
  "invisible": "[\\u00ad\\u034f\\u061c\\u115f\\u1160\\u17b4\\u17b5\\u180b-\\u180f\\u200b-\\u200f\\u202a-\\u202e\\u2060-\\u206f\\u2800\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff0-\\ufffb\\u{1bca0}-\\u{1bca3}\\u{1d159}\\u{1d173}-\\u{1d17a}\\u{e0000}-\\u{e0fff}]",
  "quotes": "[\"\u00ab\u00bb\\u02ba\\u02ee\\u201c-\\u201f\\u2033\\u2036\\u275d\\u275e\\u301d-\\u301f\\uff02]"
};

// prettier-ignore
export const NAME_PATTERNS = {
  "foundry": "\\[[^\\]]*\\]?|#.*|@([A-Za-z0-9_.-]+)",
  "roll20": "\\[\\[|\\[[^\\[\\]]*\\]|\\\\.*|[@%?]\\{((?<=\\?\\{)[^{}|]+|[^{}]+)(?:\\|(?:[^{}]|\\{[^{}]*\\})*)?\\}"
};

// prettier-ignore
export const PHRASES = {
  "mark.cut": "Cut by {cutters}",
  "mark.overtaken": "Cut by {cutters}, out of turn",
  "mark.lapsed": "Not cut: no word from {cutters}",
  "mark.alone": "Not cut: nobody else could",
  "mark.uncut": "Not cut",
  "mark.unrolled": "{mark}, after {number} unrolled",
  "mark.partial": "{mark}, earlier tries unchecked",
  "steer.cut": "It was cut by {cutters}. So {roller} could not steer it alone, even as the host: the host, {roller} and {cutters} would all have had to work together. But who cut it is the server's word, until {cutters} can confirm it.",
  "steer.overtaken": "It was cut by {cutters}, but {roller} began or made another roll before finishing it. Two tabs do that innocently. But if {roller} is the host, they could have seen both results, and picked.",
  "steer.lapsed": "{cutters} should have cut it, but the server says that no cut came in time.",
  "steer.alone": "{roller} asked for a cut, but the server says that nobody could make one.",
  "steer.uncut": "It was not cut.",
  "steer.unknown": "This receipt alone doesn't show whether it was cut. The ledger does.",
  "steer.sealed": "The seal may hide an earlier step of this roll, which that doesn't cover.",
  "steer.together": "Without a cut, if {roller} is the host of the server, they could have picked this result. If not, that would take {roller} and the host together, or a host who used that name.",
  "steer.weakest": "A roll with choices goes by its weakest step: its others may have been cut.",
  "steer.unrolled": "Just before, {roller} declared {rolls} without rolling. A lost connection does that. So does a host who has seen the dice, and dislikes them.",
  "steer.partial": "Too little of the ledger was read to tell whether {roller} had just declared other rolls, and dropped them. An audit shows that.",
  "testimony.my_cut": "This device made the cut for entry {seq}.",
  "testimony.forged_cut": "Entry {seq} says that this device cut it, but that is not the cut that it sent. The host may have steered that roll. Tell the table, and don't let it stand.",
  "testimony.false_lapse": "The server accepted this device's cut for entry {seq}, and then left it out. The host may have thrown a result away. Tell the table, and don't let that roll stand.",
  "testimony.late_cut": "This device sent a cut, and was told that it came too late. A slow connection does that. If yours is good and it keeps happening, the host may be throwing results away.",
  "testimony.lost_cut": "This device sent a cut, but never heard whether it arrived.",
  "testimony.other_client": "That cut is from another device or program in your seat. If you have no other, the host made it up: tell the table.",
  "testimony.elsewhere": "This was rolled in your name, from another device or program. If that wasn't you, tell the table, and have the GM revoke your seat and invite you again.",
  "unmoved": "Entry {seq} fixed that target in secret, and it has not moved since.",
  "closed": "Entry {seq} closed it after your roll was sent, so the roll was not made. A slow connection does that. So does a GM who is the host, has seen the dice, and dislikes them.",
  "voided": "The server was restarted before it made this roll, so the roll is not in the ledger. Entry {seq} tells the table of that restart. You may roll again.",
  "vetoed": "The server refused this roll's ticket once it could see the dice, and the ledger has no notice of a restart to account for that. The host may have thrown the result away, or gone back to an older ledger. The roll is not in the ledger. Tell the table.",
  "fork": "The ledger no longer holds entry {seq} as this device was shown it, when it cut a roll. Either the host restored a backup, or showed players different ledgers in order to pick a result. This device has stopped cutting. Keep the receipts, and ask the host."
};
