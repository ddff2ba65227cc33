"""Files and notebook output."""
