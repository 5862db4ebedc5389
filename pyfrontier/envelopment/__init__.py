"""The technologies of DEA, and the interface of every fitted technology."""
