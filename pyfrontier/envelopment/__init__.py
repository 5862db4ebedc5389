"""DEA technologies, the radial measure on them, and the interface of every fitted technology."""
