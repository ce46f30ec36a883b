"""Installs and checks the hooks by which clients ask tooldexd before they call a tool."""
