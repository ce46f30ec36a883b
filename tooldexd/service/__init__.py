"""Installation as a systemd or launchd user service."""
