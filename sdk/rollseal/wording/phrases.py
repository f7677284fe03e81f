"""What people are told in both languages. JavaScript's copy is generated from this."""

PHRASES = {
    # Why a roll holds, and why a receipt that does may count for nothing.
    "holds": (
        "The server locked in a hidden number, and the roller's device then added its own. "
        "Together they give only these dice. The server signed the roll, and nobody has changed "
        "it since."
    ),
    "missing": (
        "The server signed this, but its ledger no longer has it. The host restored an older "
        "backup, or rewrote the ledger. Keep the receipt, and ask the host."
    ),
    # Whether an entry still stands.
    "stands.accepted": "The roller accepted this result in #{seq}, so it stands.",
    "stands.replaced": "Replaced by #{seq}: {step}",
    "stands.sealed_step": "a sealed step.",
    "stands.later_step": "a later step.",
    "stands.held": "The ledger holds this entry.",
    "stands.revealed": "It was revealed in #{seq}.",
    "stands.closed": "It was closed in #{seq}.",
    "stands.target": "Its hidden target was {target}.",
    "stands.sealed": "Only a GM can see if a later choice replaced it.",
    "stands.unknown": "A later choice may have replaced it. The ledger shows that.",
    "stands.server_says": "No later choice replaces it, the server says.",
    "stands.unreplaced": "No later choice replaces it.",
    "stands.final": "It leaves no choice open, so nothing can replace it.",
    # What a proof or an export can't show.
    "limit.choice": "Entry {seq} left a choice open, and this can't show that none was made.",
    "limit.before": (
        "It lacks entries from before the roll, so it may not show a cut, a call, or other rolls "
        "that were begun and dropped."
    ),
    "limit.role": "It doesn't show whether the roller is a GM.",
    "limit.call": "It lacks entry {seq}, so it can't show that this keeps to what was set there.",
    "limit.part": (
        "It is a part of the ledger, picked by its maker, and can't show what came after entry "
        "{seq}. Only an audit shows that the rest is sound, and that the table saw these entries."
    ),
    "limit.end": "This copy of the ledger ends at entry {seq}, and can't show what came after.",
    # The words in a proof, and about one.
    "proof.about": (
        "To check it, open your own copy of the table, press Verifier, and choose this file.\n"
        "Or give it to Rollseal's verify command, with --invite and your own invite.\n"
        "Believe only what that tells you. These words are not signed.\n"
        "It can't show what came after its last entry, or what was left out."
    ),
    "proof.opened": "IT SHOWS A SECRET ROLL to anyone who has this file.",
    "proof.unopened": "It shows no roll that is still secret.",
    "proof.too_long": "The steps of entry {seq} are too long for a proof. Export the ledger.",
    "proof.newer": (
        "This is a proof of version {version}, which this release of Rollseal can't read. "
        "A newer release may be able to check it."
    ),
    # A card's two marks, and the doubts that may follow either.
    "mark.cut": "Cut by {cutters}",
    "mark.uncut": "Not cut",
    "mark.overtaken": "out of turn",
    "mark.unrolled": "after {number} unrolled",
    "mark.sealed": "among {number} still sealed",
    "mark.partial": "other tries unchecked",
    # Who could have chosen a roll: the plain answer,
    "steer.you_cut": (
        "You cut this roll, so neither {roller} nor the host could have chosen its dice."
    ),
    "steer.you_rolled": "You rolled this, and the host could not have chosen its dice.",
    "steer.player": "{roller} could not have chosen or faked this without the host's help.",
    "steer.anyone": (
        "A player could not have chosen or faked this without the host's help, but the host could "
        "choose an uncut roll of their own."
    ),
    "steer.gm": "This rests on trust: a GM who is also the host could have chosen it.",
    # how it was cut,
    "steer.you_cut_it": "You cut it.",
    "steer.you_cut_steps": "You cut {steps}.",
    "steer.cut": (
        "Cut by {cutters}. Only {cutters}'s device can confirm it: to anyone else, that is the "
        "server's word."
    ),
    "steer.cut_by_several": (
        "Cut by {cutters}. Only their devices can confirm it, each for its own steps: to anyone "
        "else, that is the server's word."
    ),
    "steer.lapsed": "{it} was not cut: the server says that no cut came from {cutters} in time.",
    "steer.alone": "{it} was not cut: the server says that nobody was there to do it.",
    "steer.uncut": "{it} was not cut.",
    "steer.it": "It",
    "steer.step": "At least one of its steps",
    "steer.unknown": "This receipt alone doesn't show whether it was cut. The ledger does.",
    # what doubts are left,
    "steer.weakest": "A roll with choices goes by its weakest step.",
    "steer.overtaken": (
        "{roller} began or made another roll before finishing it. Two open tabs do that. "
        "So does a host who wants two results to pick from."
    ),
    "steer.unrolled": (
        "But before it, {roller} declared {unrolled} without rolling. A lost connection does "
        "that. So does a host who has seen the dice, and dislikes them."
    ),
    "steer.partial": (
        "Too little of the ledger was read to tell whether other rolls were begun before it, and "
        "dropped. An audit shows that."
    ),
    "steer.sealed": "The seal may hide an earlier step of this roll, which that doesn't cover.",
    "steer.sealed_mine": (
        "Under the seal, your device can't check what was rolled, nor any earlier step."
    ),
    "steer.secret": "It was rolled in secret, so there may have been other tries.",
    "steer.among_sealed": (
        "But it was rolled in secret, and of {roller}'s other rolls from around then, {sealed} "
        "still sealed. This may be the best of them. A GM can reveal the rest."
    ),
    "steer.among_none": (
        "It was rolled in secret, and none of {roller}'s other rolls from around then is still "
        "sealed."
    ),
    "steer.among_unknown": (
        "It was rolled in secret, and too little of the ledger was read to tell whether other "
        "tries are still sealed."
    ),
    # and what the words mean.
    "steer.terms": (
        "(The host is whoever runs the server, usually the GM. In a cut, someone else's device "
        "adds a random number to the roll, much as you would cut a deck of cards.)"
    ),
    # What only one client can know.
    "testimony.my_cut": "The cut for entry {seq} is yours.",
    "testimony.forged_cut": (
        "Entry {seq} says that this device cut it, but that is not the cut that it sent. "
        "The host may have steered that roll. Tell the table, and don't let it stand."
    ),
    "testimony.false_lapse": (
        "The server accepted this device's cut for entry {seq}, and then left it out. "
        "The host may have thrown a result away. Tell the table, and don't let that roll stand."
    ),
    "testimony.late_cut": (
        "This device sent a cut, and was told that it came too late. A slow connection does that. "
        "If yours is good and it keeps happening, the host may be throwing results away."
    ),
    "testimony.lost_cut": "This device sent a cut, but never heard whether it arrived.",
    "testimony.other_client": "That cut is in your name, but wasn't made with your link.",
    "testimony.elsewhere": "This roll is in your name, but wasn't made with your link.",
    "alarm.not_yours": (
        "These weren't made with your link. If that was you, give that device My link. "
        "Otherwise tell the table."
    ),
    "alarm.earlier": (
        "These were rolled or cut in your name before this device sat down, so it can't tell "
        "whether that was you. If it wasn't, tell the table."
    ),
    "alarm.forged_cut": (
        "These rolls say that this device cut them, but not with the cut that it sent. "
        "The host may have steered them. Tell the table, and don't let them stand."
    ),
    "alarm.false_lapse": (
        "The server accepted this device's cut for these rolls, and then left it out. "
        "The host may have thrown results away. Tell the table, and don't let them stand."
    ),
    "alarm.fork": (
        "The ledger no longer holds what this device was shown. Either the host restored a backup, "
        "or showed players different ledgers in order to pick a result. This device has stopped "
        "cutting. Keep the receipts, and ask the host."
    ),
    # Calls, and a ledger that has changed.
    "unmoved": "Entry {seq} fixed that target in secret, and it has not moved since.",
    "restored": "Entry {seq} says that a backup was restored, which may have lost rolls before it.",
    "ends": "Taking a follow-up ends the roll's choices.",
    "closed": (
        "Entry {seq} closed it after your roll was sent, so the roll was not made. A slow "
        "connection does that. So does a GM who is the host, has seen the dice, and dislikes them."
    ),
    "voided": (
        "The server was restarted before it made this roll, so the roll is not in the ledger. "
        "Entry {seq} tells the table of that restart. You may roll again."
    ),
    "vetoed": (
        "The server refused this roll's ticket once it could see the dice, and the ledger has no "
        "notice of a restart to account for that. The host may have thrown the result away, or "
        "gone back to an older ledger. The roll is not in the ledger. Tell the table."
    ),
}
