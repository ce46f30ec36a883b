"""All that is known of each client. docs/reference/adding-a-client.md says how to add one."""
