"""The Python side of the Weka, MEKA and MULAN plugins."""
