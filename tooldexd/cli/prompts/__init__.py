"""What is shown before the user agrees to something."""
