"""State identity, the bounded transition graph and message passing. Arrays only."""
