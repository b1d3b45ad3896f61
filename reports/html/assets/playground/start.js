// Joins the parts, and opens the first scenario.

playground.player = mountPlayer();
