"""The economy: gathering, construction, production queues and payments."""
