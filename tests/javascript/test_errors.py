"""What the client throws."""


async def test_a_refusal_keeps_the_servers_facts(js, gm_invite):
    script = """const table = await connect(invite);
      const error = await table.roll("1d6 + *").catch((error) => error);
      table.close();
      return [error.reason, error.field, error.column, error.plain];"""
    *found, plain = await js(script, invite=gm_invite)
    assert found == ["invalid", "check.formula", 7]
    assert plain.startswith("Expected")
