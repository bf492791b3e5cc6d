"""The bundled parser: one encoder, with heads for dependencies, constituents and AMR edges."""
