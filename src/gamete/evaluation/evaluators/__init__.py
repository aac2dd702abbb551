"""The ways of calling a fitness: plain, batch, compiled, recorded and on workers."""
