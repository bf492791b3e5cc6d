"""Eq 4 to 21 for one sentence at a time, word by word, with the network's weights."""

import math

import torch

from cmvfuse.formats import roles


def apply(linear, vector):
    return linear.weight @ vector + (0 if linear.bias is None else linear.bias)


def layer_norm(norm, vector):
    centred = vector - vector.mean()
    return centred / (centred.square().mean() + norm.eps).sqrt() * norm.weight + norm.bias


def head_weights(module, state, context):
    """For each head, its slice and its softmax over the context."""
    query, keys = apply(module.query, state), [apply(module.key, other) for other in context]
    size = len(query) // module.heads
    for head in range(module.heads):
        part = slice(head * size, (head + 1) * size)
        scores = torch.stack([query[part] @ key[part] / math.sqrt(size) for key in keys]).exp()
        yield part, scores / scores.sum()


def mha(module, state, context):
    heads = [
        sum(
            weight * apply(module.value, other)[part]
            for weight, other in zip(weights, context, strict=True)
        )
        for part, weights in head_weights(module, state, context)
    ]
    return apply(module.out, torch.cat(heads))


def refine(module, states, context):
    return [layer_norm(module.norm, h + mha(module.attention, h, context)) for h in states]


def gated(linear, first, second):
    gate = 1 / (1 + (-apply(linear, torch.cat([first, second]))).exp())
    return gate * first + (1 - gate) * second


def eq4(module, words):
    return [sum(w for _, w in head_weights(module, h, words)) / module.heads for h in words]


def eq5(gcn, states, adjacency):
    """`adjacency(layer, i, j)` is an edge's weight."""
    words = range(len(states))
    for layer, linear in enumerate(gcn.linears):
        mapped = [linear.weight @ h for h in states]
        mixed = [
            (sum(adjacency(layer, i, j) * mapped[j] for j in words) + mapped[i]).relu()
            / (sum(adjacency(layer, i, j) for j in words) + 1)
            for i in words
        ]
        states = [h + m for h, m in zip(states, mixed, strict=True)] if gcn.residual else mixed
    return states


def forward(network, batch):
    """The logits of a batch's only aspect, the views' states, and Eq 4."""
    one = batch.map(lambda tensor: tensor[0])
    pieces = network.encoder.pretrained(
        input_ids=batch.pieces, token_type_ids=batch.segments
    ).last_hidden_state[0]
    count = len(one.word_mask)
    encoded = [pieces[one.piece_words == word].mean(dim=0) for word in range(count)]
    words = [network.narrow(h) for h in encoded]
    attention = eq4(network.semantic_attention, words)
    top_k = network.settings.semantic_top_k or count

    def semantic(_, i, j):
        stronger = sum(weight > attention[i][j] for weight in attention[i])
        return 1.0 if i == j else attention[i][j] * (stronger < top_k)

    def amr(_, i, j):
        along, against = network.role_weights.log_weights.exp()
        there, back = int(one.graphs["amr"][i, j]), int(one.graphs["amr"][j, i])
        return along[there] * (there != roles.NONE) + against[back] * (
            back != roles.NONE and i != j
        )

    edges = {
        "amr": amr,
        "dependency": lambda _, i, j: float(one.graphs["dependency"][i, j]),
        "constituency": lambda layer, i, j: float(one.graphs["constituency"][layer, i, j]),
        "semantic": semantic,
    }
    views = {name: eq5(network.gcns[name], words, edge) for name, edge in edges.items()}
    knowledge = [
        None if row < 0 else apply(network.widen_knowledge, unit(network, row) * math.sqrt(6))
        for row in one.knowledge_rows
    ]
    if network.settings.fusion == "concat":
        views["knowledge"] = [torch.zeros_like(words[0]) if k is None else k for k in knowledge]
        final = [torch.cat([encoded[i], *(v[i] for v in views.values())]) for i in range(count)]
    else:
        final = hierarchy(network.fusion, encoded, words, views, knowledge)
    aspect = [h for h, inside in zip(final, one.aspect_words[0], strict=True) if inside]
    return apply(network.classifier, sum(aspect) / len(aspect)), views, attention


def unit(network, row):
    vector = network.knowledge_vectors[row].float()
    return vector / vector.norm()


def hierarchy(fusion, encoded, words, views, knowledge):
    each, gates, cross = range(len(words)), fusion.gates, fusion.cross_modal
    syn = [gated(gates["syntax"], views["constituency"][i], views["dependency"][i]) for i in each]
    syn = refine(fusion.local, syn, syn)
    sem = [gated(gates["meaning"], views["semantic"][i], views["amr"][i]) for i in each]
    sem = refine(fusion.intermediate, sem, syn)
    first, _, second = fusion.feed_forward
    inter = [
        apply(second, apply(first, torch.cat([syn[i], sem[i], words[i]])).relu()) for i in each
    ]
    informed = [
        inter[i] if knowledge[i] is None else gated(gates["knowledge"], inter[i], knowledge[i])
        for i in each
    ]
    whole = refine(fusion.whole, informed, inter)
    narrow = [apply(cross.narrow_graph, h) for h in whole]
    heard = [mha(cross.attention, apply(cross.narrow_text, h), narrow) for h in encoded]
    enhanced = [layer_norm(cross.norm, whole[i] + apply(cross.widen, heard[i])) for i in each]
    alpha = fusion.level_logits.exp() / fusion.level_logits.exp().sum()
    return [alpha[0] * syn[i] + alpha[1] * inter[i] + alpha[2] * enhanced[i] for i in each]


def eq15(attention):
    count = len(attention)
    importance = [sum(row) / count + max(row) for row in attention]
    k = max(1, math.floor(math.log10(max(2, count)) ** 2))
    return sorted(range(count), key=lambda i: -importance[i])[:k]


def eq16(states, anchor, positives, settings):
    negatives = [j for j in range(len(states)) if j not in positives and j != anchor]
    if not positives or not negatives:
        return 0.0
    states = [state / state.norm().clamp_min(1e-12) for state in states]
    near, far = (
        sum((states[anchor] - states[j]).norm() for j in group) / len(group)
        for group in (positives, negatives)
    )
    return max(0.0, near - far + settings.margin) / settings.delta


def losses(objective, batches):
    """Eq 17 to 21 over single-aspect batches: the total, then cross-entropy, syn, amr and kg."""
    network, settings = objective.network, objective.losses
    entropy = syn = amr = 0.0
    linked = []
    for batch in batches:
        logits, views, attention = forward(network, batch)
        one, words = batch.map(lambda tensor: tensor[0]), range(len(attention))
        entropy -= (logits.exp() / logits.exp().sum())[one.labels[0]].log() / len(batches)
        for i in eq15(attention):
            near = [
                j
                for j in words
                if j == i or one.graphs["dependency"][i, j] or one.graphs["constituency"][0, i, j]
            ]
            syn += eq16(views["semantic"], i, near, settings) * 16 / len(batches)
            near = [
                j for j in words if j != i and (one.graphs["amr"][i, j] or one.graphs["amr"][j, i])
            ]
            amr += eq16(views["amr"], i, near, settings) * 16 / len(batches)
        pairs = zip(views["dependency"], one.knowledge_rows.tolist(), strict=True)
        linked += [(apply(objective.to_knowledge, h), row) for h, row in pairs if row >= 0]
    kg = 0.0
    for text, row in linked:
        scores = {r: (text @ unit(network, r) / text.norm() / 0.07).exp() for _, r in linked}
        others = sum(scores[other] for _, other in linked if other != row)
        kg -= (scores[row] / (scores[row] + others)).log() / len(linked)
    contrast = settings.syn * syn + settings.amr * amr + settings.kg * kg
    return [float(x) for x in (entropy + settings.beta * contrast, entropy, syn, amr, kg)]
