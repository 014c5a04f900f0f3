"""Getting a game out of a script, without running the script's trials, prompts or plots."""
