"""What its army is made of, and what it takes the enemy's to be."""
