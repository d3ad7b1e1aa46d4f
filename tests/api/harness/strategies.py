"""Hypothesis strategies for the schemas in openapi.yaml: values that fit, and some that do not."""
from hypothesis import strategies as st

EDGES = [None, True, 0, -1, 0.5, 2 ** 31, 2 ** 53, 2 ** 63, 10 ** 30, 1e308, 5e-324, "", " ", "\0",
         "\ud800", "%s%n", "../..", "é" * 200, [], {}, [[]], [None], {"": {}}]
misfits = st.sampled_from(EDGES)
MOST_ITEMS = 4
# Every picture is resized to a model's size, so large ones would only make the test slow.
USUAL_MOST = 40


def now_and_then(usual, rare, odds=12):
    return st.integers(1, odds).flatmap(lambda turn: rare if turn == odds // 2 else usual)


def from_schema(schema, known, name=None):
    """`known` gives, by the name of a member, values that mean something to the daemon."""
    fitting = _fitting(schema, known)
    return now_and_then(now_and_then(known[name], fitting, 6) if name in known else fitting,
                        misfits, 25)


def _fitting(schema, known):
    if "const" in schema or "enum" in schema:
        return st.sampled_from(schema.get("enum") or [schema["const"]])
    if "type" not in schema:
        return st.one_of([_fitting(each, known) for each in schema.get("oneOf", [])] or [misfits])
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return st.one_of([_BY_TYPE[each](schema, known) for each in types])


def _object(schema, known):
    members = {name: from_schema(member, known, name)
               for name, member in schema.get("properties", {}).items()}

    def with_required(choice):
        required = schema.get("required", []) + choice.get("required", [])
        extras = st.sets(st.sampled_from(list(members)), max_size=3) if members else st.just(())
        return extras.flatmap(lambda names: st.fixed_dictionaries(
            {name: members[name] for name in (*required, *sorted(names))}))

    examples = schema.get("examples", [])
    made = st.sampled_from(schema.get("oneOf", [{}])).flatmap(with_required)
    return now_and_then(made, st.sampled_from(examples), 4) if examples else made


def _array(schema, known):
    return st.lists(from_schema(schema.get("items", {}), known), min_size=schema.get("minItems", 0),
                    max_size=min(schema.get("maxItems", MOST_ITEMS), MOST_ITEMS))


def _string(schema, _):
    if "pattern" in schema:
        return st.from_regex(schema["pattern"], fullmatch=True)
    return st.text(min_size=schema.get("minLength", 0), max_size=schema.get("maxLength"))


def _integer(schema, _):
    least = schema.get("minimum", -USUAL_MOST)
    return now_and_then(st.integers(least, min(schema.get("maximum", USUAL_MOST), USUAL_MOST)),
                        st.just(schema.get("maximum", 2 ** 63 - 1) + 1))


def _number(schema, _):
    return st.floats(schema.get("minimum"), schema.get("maximum"), allow_nan=False,
                     allow_infinity=False)


_BY_TYPE = {"object": _object, "array": _array, "string": _string, "integer": _integer,
            "number": _number, "boolean": lambda *_: st.booleans(), "null": lambda *_: st.none()}


@st.composite
def spoiled(draw, files):
    """One of `files`, perhaps cut short or with a few bytes changed."""
    content = bytearray(draw(files))
    for _ in range(draw(st.sampled_from([0, 0, 1, 3])) if content else 0):
        content[draw(st.integers(0, len(content) - 1))] = draw(st.integers(0, 255))
    return bytes(content[:draw(now_and_then(st.none(), st.integers(0, len(content))))])
