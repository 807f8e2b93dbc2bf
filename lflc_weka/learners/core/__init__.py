"""What the learners share: parameters, training, the loop over labels, base learners and adapters."""
