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
  "mark.uncut": "Not cut",
  "mark.overtaken": "out of turn",
  "mark.unrolled": "after {number} unrolled",
  "mark.sealed": "among {number} still sealed",
  "mark.partial": "other tries unchecked",
  "steer.you_cut": "You cut this roll, so neither {roller} nor the host could have chosen its dice.",
  "steer.you_rolled": "You rolled this, and the host could not have chosen its dice.",
  "steer.player": "{roller} could not have chosen or faked this without the host's help.",
  "steer.anyone": "A player could not have chosen or faked this without the host's help, but the host could choose an uncut roll of their own.",
  "steer.gm": "This rests on trust: a GM who is also the host could have chosen it.",
  "steer.you_cut_it": "You cut it.",
  "steer.you_cut_steps": "You cut {steps}.",
  "steer.cut": "Cut by {cutters}. Only {cutters}'s device can confirm it: to anyone else, that is the server's word.",
  "steer.cut_by_several": "Cut by {cutters}. Only their devices can confirm it, each for its own steps: to anyone else, that is the server's word.",
  "steer.lapsed": "{it} was not cut: the server says that no cut came from {cutters} in time.",
  "steer.alone": "{it} was not cut: the server says that nobody was there to do it.",
  "steer.uncut": "{it} was not cut.",
  "steer.it": "It",
  "steer.step": "At least one of its steps",
  "steer.unknown": "This receipt alone doesn't show whether it was cut. The ledger does.",
  "steer.weakest": "A roll with choices goes by its weakest step.",
  "steer.overtaken": "{roller} began or made another roll before finishing it. Two open tabs do that. So does a host who wants two results to pick from.",
  "steer.unrolled": "But before it, {roller} declared {unrolled} without rolling. A lost connection does that. So does a host who has seen the dice, and dislikes them.",
  "steer.partial": "Too little of the ledger was read to tell whether other rolls were begun before it, and dropped. An audit shows that.",
  "steer.sealed": "The seal may hide an earlier step of this roll, which that doesn't cover.",
  "steer.sealed_mine": "Under the seal, your device can't check what was rolled, nor any earlier step.",
  "steer.secret": "It was rolled in secret, so there may have been other tries.",
  "steer.among_sealed": "But it was rolled in secret, and of {roller}'s other rolls from around then, {sealed} still sealed. This may be the best of them. A GM can reveal the rest.",
  "steer.among_none": "It was rolled in secret, and none of {roller}'s other rolls from around then is still sealed.",
  "steer.among_unknown": "It was rolled in secret, and too little of the ledger was read to tell whether other tries are still sealed.",
  "steer.terms": "(The host is whoever runs the server, usually the GM. In a cut, someone else's device adds a random number to the roll, much as you would cut a deck of cards.)",
  "testimony.my_cut": "The cut for entry {seq} is yours.",
  "testimony.forged_cut": "Entry {seq} says that this device cut it, but that is not the cut that it sent. The host may have steered that roll. Tell the table, and don't let it stand.",
  "testimony.false_lapse": "The server accepted this device's cut for entry {seq}, and then left it out. The host may have thrown a result away. Tell the table, and don't let that roll stand.",
  "testimony.late_cut": "This device sent a cut, and was told that it came too late. A slow connection does that. If yours is good and it keeps happening, the host may be throwing results away.",
  "testimony.lost_cut": "This device sent a cut, but never heard whether it arrived.",
  "testimony.other_client": "That cut is in your name, but wasn't made with your link.",
  "testimony.elsewhere": "This roll is in your name, but wasn't made with your link.",
  "alarm.not_yours": "These weren't made with your link. If that was you, give that device My link. Otherwise tell the table.",
  "alarm.earlier": "These were rolled or cut in your name before this device sat down, so it can't tell whether that was you. If it wasn't, tell the table.",
  "alarm.forged_cut": "These rolls say that this device cut them, but not with the cut that it sent. The host may have steered them. Tell the table, and don't let them stand.",
  "alarm.false_lapse": "The server accepted this device's cut for these rolls, and then left it out. The host may have thrown results away. Tell the table, and don't let them stand.",
  "alarm.fork": "The ledger no longer holds what this device was shown. Either the host restored a backup, or showed players different ledgers in order to pick a result. This device has stopped cutting. Keep the receipts, and ask the host.",
  "unmoved": "Entry {seq} fixed that target in secret, and it has not moved since.",
  "closed": "Entry {seq} closed it after your roll was sent, so the roll was not made. A slow connection does that. So does a GM who is the host, has seen the dice, and dislikes them.",
  "voided": "The server was restarted before it made this roll, so the roll is not in the ledger. Entry {seq} tells the table of that restart. You may roll again.",
  "vetoed": "The server refused this roll's ticket once it could see the dice, and the ledger has no notice of a restart to account for that. The host may have thrown the result away, or gone back to an older ledger. The roll is not in the ledger. Tell the table."
};
