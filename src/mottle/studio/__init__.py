"""The live studio. A session answers messages, from a WebSocket or from a notebook."""
