"""Learning from labelled pairs, as the paper's section 5 does, and from the editor's verdicts."""
