"""Three Cards: players bet play chips on which of two hands is the better."""
