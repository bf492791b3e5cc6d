"""Decoding with transformers, which is how a GPU does it."""

import torch
from transformers import GenerationConfig

from cmvfuse.pipeline.amr.backends.checkpoints import Seq2SeqModel
from cmvfuse.pipeline.amr.backends.dialect import Candidates, SourceBatch


class TorchEngine:
    """An `Engine` on any device."""

    def __init__(self, checkpoint: Seq2SeqModel, device: torch.device) -> None:
        self._model, self._device = checkpoint.model.to(device), device
        self._end_id = checkpoint.dialect.end_id
        # A checkpoint's own settings may forbid repeats, or force an end on a graph that was cut.
        self._model.generation_config = GenerationConfig(
            decoder_start_token_id=checkpoint.dialect.start_id,
            eos_token_id=self._end_id,
            pad_token_id=self._model.config.pad_token_id,
        )

    def __call__(self, batches: list[SourceBatch], beams: int) -> list[list[Candidates]]:
        return [self._decode(batch, beams) for batch in batches]

    @torch.inference_mode()
    def _decode(self, batch: SourceBatch, beams: int) -> list[Candidates]:
        rows = [torch.tensor(source) for source in batch.sources]
        padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        padded = padded.to(self._device)
        outputs = self._model.generate(
            input_ids=padded.clamp(min=0),
            attention_mask=(padded >= 0).long(),
            max_new_tokens=batch.limit,
            num_beams=beams,
            num_return_sequences=beams,
            early_stopping=beams > 1,
        )[:, 1:].tolist()
        end = self._end_id
        outputs = [ids[: ids.index(end) + 1] if end in ids else ids for ids in outputs]
        return [outputs[start : start + beams] for start in range(0, len(outputs), beams)]
