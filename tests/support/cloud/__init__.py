"""The stack on moto: its resources from the real template, and its functions run in this process."""
