"""A fate in one form from either language, and the proofs in `vectors/proofs.json`."""

from msgspec import to_builtins

import rollseal
from tests.support import vectors

IN_JAVASCRIPT = """
  const spelt = ({ sealedNearby, ...cut }) => ({ ...cut, sealed_nearby: sealedNearby });
  const plain = (fate) => ({
    seq: fate.record.seq,
    type: fate.record.type,
    superseded: fate.superseded,
    superseded_by: fate.supersededBy,
    is_accepted: fate.isAccepted,
    revealed_by: fate.revealedBy,
    closed_by: fate.closedBy,
    answers: fate.answers,
    role: fate.role,
    cut: fate.cut && spelt(fate.cut),
    message: fate.message.split(":")[0],
    limits: fate.limits.map(({ code, seq }) => [code, seq]),
  });
  const verdictOn = (text, key) =>
    rollseal.verifyProof(text, key).then(plain, (error) => {
      if (!(error instanceof rollseal.RollsealError)) throw error;
      return { code: error.code, reason: error.reason };
    });
"""


def plain(fate):
    """Only Python can retell a later step, which is what follows a colon in the message."""
    same = ("superseded", "superseded_by", "is_accepted", "revealed_by", "closed_by", "answers")
    cut = fate.cut and to_builtins(fate.cut)
    return {name: getattr(fate, name) for name in (*same, "role")} | {
        "seq": fate.record.seq,
        "type": fate.record.__struct_config__.tag,
        "cut": cut and cut | {"cutters": list(cut["cutters"])},
        "message": fate.message.partition(":")[0],
        "limits": [[each.code, each.seq] for each in fate.limits],
    }


def verdict_on(text, key):
    try:
        return plain(rollseal.verify_proof(text, key))
    except rollseal.VerificationError as fault:
        return {"code": fault.code, "reason": fault.reason}


def known_proofs():
    known = vectors("proofs")
    return [
        case | {"text": case["text"].format_map(known["receipts"]), "key": known["key"]}
        for case in known["proofs"]
    ]
