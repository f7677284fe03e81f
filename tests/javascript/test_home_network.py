"""Letting in the home network from the JavaScript client."""


async def test_a_gm_lets_it_in_and_shuts_it_out(home, server, gm_invite, js):
    states = await js(
        """const gm = await connect(invite), states = [];
        for (const open of [undefined, true, undefined, false])
          states.push(await gm.homeNetwork({ open }));
        return states;""",
        invite=gm_invite,
    )
    shut = {"mayChange": True, "open": False, "url": None}
    let_in = shut | {"open": True, "url": f"http://{home.address}:{server.port}/"}
    assert states == [shut, let_in, let_in, shut]
