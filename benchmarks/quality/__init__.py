"""The quality suite: matches planted among distractors, with answers that owe nothing to Segue's scores."""
