"""What `parse_amr` hands to `align_amr`."""

import pyarrow as pa

_EDGE = pa.struct({"source": pa.int16(), "role": pa.string(), "target": pa.int16()})

AMR_COLUMNS = pa.schema({"amr": pa.string(), "amr_edges": pa.list_(_EDGE)})
"""PENMAN and word edges. `parse_amr` fills either; `align_amr` adds the edges where they lack."""
