"""The version of cistrix."""

VERSION = "0.1.0"
