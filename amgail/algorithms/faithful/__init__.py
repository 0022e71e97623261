"""The paper's three algorithms: MGAIL, ½MGAIL and AMGAIL, on upstream's schedule."""
