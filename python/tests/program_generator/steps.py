"""The intermediate steps of a flow.

Many hold `$other` where an analysis that overlooks the step would find it instead of the input.
"""

import re

from .template import Template

CONTROL_FLOW_STEPS = [
    Template('$name = "$other"\nif random.random() < 2:\n    $name = $in\nNEXT $name'),
    Template('NEXT ($in if random.random() < 2 else "$other")'),
    Template('NEXT ($in or "$other")'),
    Template('$name = "$other"\nif $name := $in:\n    NEXT $name'),
    Template('$name = "$other"\n$items = [$in]\n[$name := $item for $item in $items]\nNEXT $name'),
    Template('$a, $b = $in, "$other"\n$a, $b = $b, $a\nNEXT $b'),
    Template('$first, *$rest = "$other", $in\nNEXT $rest[0]'),
    Template("$a = $b = $in\nNEXT $b"),
    Template('$name = ""\n$name += $in\nNEXT $name'),
    Template('$name, $later = "$other", $in\nfor _ in range(2):\n    NEXT $name\n    $name = $later'),
    Template('$name = "$other"\nfor $name in [$in]:\n    pass\nNEXT $name'),
    Template('$name = "$other"\nmatch [1, $in]:\n    case [1, $name]:\n        NEXT $name'),
    Template('$name = "$other"\nmatch {"k": $in}:\n    case {"k": str() as $name}:\n        pass\nNEXT $name'),
    Template('$name = "$other"\nwith contextlib.nullcontext($in) as $name:\n    NEXT $name'),
    Template("try:\n    raise KeyError($in)\nexcept KeyError as $error:\n    NEXT $error.args[0]"),
]

COLLECTION_STEPS = [
    Template('for $name in ($in, "$other"):\n    NEXT $name'),
    Template('NEXT ["$other", $in][-1]'),
    Template('NEXT {"a": "$other"}.get("b", $in)'),
    Template('NEXT {**~TABLE, "a": $in}["a"]', '~TABLE = {"a": "$other"}'),
    Template('NEXT (~TABLE | dict(a=$in))["a"]', '~TABLE = {"a": "$other"}'),
    Template('for $key, $value in {$in: "$other"}.items():\n    NEXT $key'),
    Template('for $a, $b in zip(["$other"], [$in]):\n    NEXT $b'),
    Template('for $name in sorted({$in, "$other"}):\n    NEXT $name'),
    Template('NEXT [$item for $item in ["$other", $in] if $item][1]'),
    Template('NEXT {$key: $value for $key, $value in [(1, "$other"), (2, $in)]}[2]'),
    Template('NEXT next(reversed(["$other"] + [$in]))'),
    Template('for $name in itertools.chain(["$other"], [$in]):\n    NEXT $name'),
    Template("NEXT json.loads(json.dumps([$in]))[0]"),
]

MUTATION_STEPS = [
    Template("~NAMES.append($in)\nNEXT ~NAMES[-1]", '~NAMES = ["$other"]'),
    Template("~NAMES.insert(0, $in)\nNEXT ~NAMES.pop(0)", '~NAMES = ["$other"]'),
    Template("~NAMES[:] = [$in]\nNEXT ~NAMES[0]", '~NAMES = ["$other"]'),
    Template("$alias = ~NAMES\n$alias += [$in]\nNEXT ~NAMES[-1]", '~NAMES = ["$other"]'),
    Template('~TABLE["a"] = $in\nNEXT ~TABLE["a"]', '~TABLE = {"a": "$other"}'),
    Template('$alias = ~TABLE\n$alias["a"] = $in\nNEXT ~TABLE["a"]', '~TABLE = {"a": "$other"}'),
    Template('~TABLE.setdefault("a", []).append($in)\nNEXT ~TABLE["a"][-1]', '~TABLE = {"a": ["$other"]}'),
    Template('for $row in ~ROWS:\n    $row["a"] = $in\nNEXT ~ROWS[0]["a"]', '~ROWS = [{"a": "$other"}]'),
    Template("$add = ~NAMES.append\n$add($in)\nNEXT ~NAMES[-1]", '~NAMES = ["$other"]'),
    Template("operator.setitem(~NAMES, 0, $in)\nNEXT ~NAMES[0]", '~NAMES = ["$other"]'),
    Template('$inner = ["$other"]\n$outer = {"a": $inner}\n$outer["a"][0] = $in\nNEXT $inner[0]'),
    Template("~COPY[0][0] = $in\nNEXT ~ROWS[0][0]", '~ROWS = [["$other"]]\n~COPY = list(~ROWS)'),
    Template(
        '~store(~TABLE, $in)\nNEXT ~TABLE["a"]',
        '~TABLE = {"a": "$other"}\ndef ~store(table, name):\n    table["a"] = name',
    ),
    Template("~get().append($in)\nNEXT ~NAMES[-1]", '~NAMES = ["$other"]\ndef ~get():\n    return ~NAMES'),
    Template("~get().append($in)\nNEXT ~get()[-1]", 'def ~get(names=["$other"]):\n    return names'),
    Template(
        "~Holder(~NAMES).items.append($in)\nNEXT ~NAMES[-1]",
        '~NAMES = ["$other"]\nclass ~Holder:\n    def __init__(self, items):\n        self.items = items',
    ),
    Template("$module.$NAME = $in\nNEXT ~get()", '$NAME = "$other"\ndef ~get():\n    return $NAME'),
    Template(
        "~store($in)\nNEXT $module.$NAME",
        '$NAME = "$other"\ndef ~store(name):\n    global $NAME\n    $NAME = name',
    ),
]

USE_DEFINITION = 'def ~use(name="$other"):\n    NEXT name'

FUNCTION_STEPS = [
    Template("~use($in)", USE_DEFINITION),
    Template("~use()\n~use(name=$in)", USE_DEFINITION),
    Template("~use()\n~use(*[$in])", USE_DEFINITION),
    Template('~use()\n~use(**{"name": $in})', USE_DEFINITION),
    Template('~use(*(1, "$other"), $in)', 'def ~use(a, b, name="$other"):\n    NEXT name'),
    Template('~use("$other", $in)', "def ~use(*names):\n    for name in names:\n        NEXT name"),
    Template("~use(name=$in)", 'def ~use(**options):\n    NEXT options.get("name", "$other")'),
    Template("~use()\n~forward($in)", USE_DEFINITION + "\ndef ~forward(*args, **kwargs):\n    ~use(*args, **kwargs)"),
    Template('~get("$other")\nNEXT ~get($in)', "def ~get(name):\n    return name"),
    Template("NEXT ~get($in)[1]", 'def ~get(name):\n    return "$other", name'),
    Template(
        'NEXT ~get("$other", $in, 3)',
        "def ~get(a, b, count):\n    return ~get(b, a, count - 1) if count else a",
    ),
    Template("NEXT (lambda name: name)($in)"),
    Template("NEXT ~capture($in)()", "def ~capture(name):\n    def get():\n        return name\n    return get"),
    Template('$name = "$other"\n$get = lambda: $name\n$name = $in\nNEXT $get()'),
    Template('$name = "$other"\ndef $store(name):\n    nonlocal $name\n    $name = name\n$store($in)\nNEXT $name'),
    Template(
        "for $name in ~generate($in):\n    NEXT $name",
        'def ~generate(name):\n    yield "$other"\n    yield from [name]',
    ),
    Template(
        "$generator = ~receive()\nnext($generator)\nNEXT $generator.send($in)",
        'def ~receive():\n    name = "$other"\n    name = yield name\n    yield name',
    ),
    Template("NEXT ~get($in)", "@functools.cache\ndef ~get(name):\n    return name"),
    Template(
        "with ~provide($in) as $name:\n    NEXT $name",
        "@contextlib.contextmanager\ndef ~provide(name):\n    yield name",
    ),
]

ESCAPE_STEPS = [
    Template("~use()\n$alias = ~use\n$alias($in)", USE_DEFINITION),
    Template("~use()\nlist(map(~use, [$in]))", USE_DEFINITION),
    Template("~use()\nfunctools.partial(~use, $in)()", USE_DEFINITION),
    Template('~use()\n~HANDLERS["a"]($in)', USE_DEFINITION + '\n~HANDLERS = {"a": ~use}'),
    Template("~use()\n~call(~use, $in)", USE_DEFINITION + "\ndef ~call(callback, argument):\n    callback(argument)"),
    Template('~use()\ngetattr($module, "$use")($in)', USE_DEFINITION),
    Template('~use()\ngetattr($module, "$USE".lower())($in)', USE_DEFINITION),
    Template("~use()\n$alias = $module\n$alias.$use($in)", USE_DEFINITION),
    Template("~use()\nimportlib.import_module($module.__name__).$use($in)", USE_DEFINITION),
    Template("~use()\n~call($in)", USE_DEFINITION + '\ndef ~call(name):\n    globals()["$use"](name)'),
    Template("~use()\n~call($in)", USE_DEFINITION + '\ndef ~call(name):\n    eval("$use(name)")'),
    Template('setattr($module, "$NAME", $in)\nNEXT $module.$NAME', '$NAME = "$other"'),
    Template(
        "~store($in)\nNEXT $module.$NAME",
        '$NAME = "$other"\ndef ~store(name):\n    exec(f"$NAME = {str(name)!r}", globals())',
    ),
    Template(
        "~use()\n~CALLBACKS[0]($in)",
        "~CALLBACKS = []\ndef ~register(function):\n    ~CALLBACKS.append(function)\n    return function\n@~register\n"
        + USE_DEFINITION,
    ),
    Template(
        '~use("$other", $in)',
        """
        def ~swap(function):
            @functools.wraps(function)
            def wrapper(a, b):
                return function(b, a)
            return wrapper
        @~swap
        def ~use(name, ignored):
            NEXT name
        """,
    ),
    Template(
        "$module.$get = lambda name: name\nNEXT $module.$get($in)",
        'def $get(name):\n    return "$other"',
    ),
]

BOX_DEFINITION = 'class ~Box:\n    $name = "$other"\n    def get(self):\n        return self.$name'
PLAYER_DEFINITION = 'class ~Player:\n    def $use(self, name="$other"):\n        NEXT name'
ITEM_DEFINITION = '@dataclasses.dataclass\nclass ~Item:\n    cost: int\n    $name: str = "$other"'

CLASS_STEPS = [
    Template("$box = ~Box()\n$box.$name = $in\nNEXT $box.get()", BOX_DEFINITION),
    Template("~Box.$name = $in\nNEXT ~Box().get()", BOX_DEFINITION),
    Template("$box = ~Box()\ncopy.copy([$box])[0].$name = $in\nNEXT $box.get()", BOX_DEFINITION),
    Template('$box = ~Box()\nsetattr($box, "$name", $in)\nNEXT $box.get()', BOX_DEFINITION),
    Template('$box = ~Box()\nsetattr($box, "$NAME".lower(), $in)\nNEXT $box.get()', BOX_DEFINITION),
    Template("$box = ~Box()\n$box.__dict__.update($name=$in)\nNEXT $box.get()", BOX_DEFINITION),
    Template('$box = ~Box()\nvars($box)["$name"] = $in\nNEXT $box.get()', BOX_DEFINITION),
    Template('NEXT type("Child", (~Box,), {"$name": $in})().get()', BOX_DEFINITION),
    Template("~Player().$use($in)", PLAYER_DEFINITION),
    Template("~Player().$use()\n~Player.$use(~Player(), $in)", PLAYER_DEFINITION),
    Template("~Player().$use()\n$method = ~Player().$use\n$method($in)", PLAYER_DEFINITION),
    Template("~Player().$use()\ncopy.copy(~Player()).$use($in)", PLAYER_DEFINITION),
    Template('~Player().$use()\noperator.methodcaller("$use", $in)(~Player())', PLAYER_DEFINITION),
    Template(
        "~Player().$use()\n~Child().$use(1, $in)",
        PLAYER_DEFINITION + "\nclass ~Child(~Player):\n    def $use(self, volume, name):\n        super().$use(name)",
    ),
    Template("NEXT ~Item(1, $in).$name", ITEM_DEFINITION),
    Template("NEXT dataclasses.replace(~Item(1), $name=$in).$name", ITEM_DEFINITION),
    Template(
        "NEXT ~Child(1, $in).$name", ITEM_DEFINITION + "\n@dataclasses.dataclass\nclass ~Child(~Item):\n    x: int = 0"
    ),
    Template("match ~Item(1, $in):\n    case ~Item(_, $value):\n        NEXT $value", ITEM_DEFINITION),
    Template('_, $name = ~Pair("$other", $in)\nNEXT $name', "class ~Pair(typing.NamedTuple):\n    a: str\n    b: str"),
    Template('NEXT ~Pair(1, "$other")._replace(b=$in).b', '~Pair = collections.namedtuple("Pair", "a b")'),
    Template("NEXT types.SimpleNamespace($name=$in).$name", BOX_DEFINITION),
    Template(
        'self.$name = "$other"\nself.$store($in)\nNEXT self.$name',
        members="def $store(self, name):\n    self.$name = name",
    ),
    Template(
        '~Base("$other")\nNEXT ~Child(1, $in).$name',
        """
        class ~Base:
            def __init__(self, name):
                self.$name = name
        class ~Child(~Base):
            def __init__(self, cost, name):
                super().__init__(name)
        """,
    ),
    Template(
        '~Box("$other")\n~Box.create($in).use()',
        """
        class ~Box:
            def __init__(self, name):
                self.$name = name
            @classmethod
            def create(cls, name):
                return cls(name)
            def use(self):
                NEXT self.$name
        """,
    ),
    Template(
        "$box = ~Box()\n$box.$name = $in\nNEXT $box.$name",
        """
        class ~Box:
            $stored = "$other"
            @property
            def $name(self):
                return self.$stored
            @$name.setter
            def $name(self, name):
                self.$stored = name
        """,
    ),
    Template(
        "NEXT ~Child().call($in)",
        """
        class ~Base:
            def call(self, name):
                return self.$get(name)
            def $get(self, name):
                return "$other"
        class ~Child(~Base):
            def $get(self, name):
                return name
        """,
    ),
    Template(
        "~Tool().use($in)", 'class ~Tool:\n    @staticmethod\n    def use(name, spare="$other"):\n        NEXT name'
    ),
    Template("~Tool()($in)", 'class ~Tool:\n    def __call__(self, name="$other"):\n        NEXT name'),
    Template("~Tool()[$in]", "class ~Tool:\n    def __getitem__(self, name):\n        NEXT name"),
]

# These preserve the value, so they apply to names and to paths.
PROPAGATION_STEPS = [
    *CONTROL_FLOW_STEPS,
    *COLLECTION_STEPS,
    *MUTATION_STEPS,
    *FUNCTION_STEPS,
    *ESCAPE_STEPS,
    *CLASS_STEPS,
]

NAME_TRANSFORM_STEPS = [
    Template("NEXT $in.upper()", transform=str.upper),
    Template("NEXT $in.capitalize()", transform=str.capitalize),
    Template("NEXT $in.swapcase()", transform=str.swapcase),
    Template("NEXT $in[1:]", transform=lambda value: value[1:]),
    Template("NEXT $in[::-1]", transform=lambda value: value[::-1]),
    Template('NEXT $in.replace("a", "oo")', transform=lambda value: value.replace("a", "oo")),
    Template("NEXT $in.zfill(12)", transform=lambda value: value.zfill(12)),
    Template('NEXT f"{$in:_>13}"', transform=lambda value: f"{value:_>13}"),
    Template('NEXT ("big_" + $in)', transform=lambda value: "big_" + value),
    Template('NEXT "-".join([$in, "b"])', transform=lambda value: value + "-b"),
    Template('$name = $in\n$name += "_2"\nNEXT $name', transform=lambda value: value + "_2"),
    Template('$name = $in\nfor _ in range(2):\n    $name += "x"\nNEXT $name', transform=lambda value: value + "xx"),
    Template("NEXT ($in * 2)", transform=lambda value: value * 2),
    Template(
        'NEXT re.sub("[aeiou]", "y", $in, count=1)', transform=lambda value: re.sub("[aeiou]", "y", value, count=1)
    ),
    Template('NEXT (" " + $in).strip()'),
    Template('NEXT ("$other:" + $in).split(":")[1]'),
    Template('NEXT ($in + ".bak").partition(".")[0]'),
    Template('NEXT ("old_" + $in).removeprefix("old_")'),
    Template('NEXT pathlib.Path("x", $in + ".bak").stem'),
    Template("NEXT str($in).encode().decode()"),
]

# A name becomes a path.
PATH_BUILDER_STEPS = [
    Template('NEXT f"res://$directory/{$in}$suffix"'),
    Template('NEXT ("res://$directory/" + $in + "$suffix")'),
    Template('NEXT ("res://$directory/%s$suffix" % $in)'),
    Template('NEXT ("res://$directory/%(name)s$suffix" % {"name": $in})'),
    Template('NEXT "res://$directory/{}$suffix".format($in)'),
    Template("NEXT ~PATTERN.format(name=$in)", '~PATTERN = "res://$directory/{name}$suffix"'),
    Template("NEXT (~PREFIX + $in + ~SUFFIX)", '~PREFIX = "res://$directory/"\n~SUFFIX = "$suffix"'),
    Template('NEXT "/".join(["res://$directory", $in + "$suffix"])'),
    Template('NEXT ("res://" + os.path.join("$directory", $in + "$suffix"))'),
    Template('NEXT ("res://" + (pathlib.PurePosixPath("$directory") / $in).with_suffix("$suffix").as_posix())'),
    Template('$path = "res://$directory/"\n$path += $in\n$path += "$suffix"\nNEXT $path'),
    Template('NEXT ~locate("$directory", $in)', 'def ~locate(group, name):\n    return f"res://{group}/{name}$suffix"'),
    Template(
        'NEXT ~Bank("res://$directory").locate($in)',
        """
        class ~Bank:
            SUFFIX = "$suffix"
            def __init__(self, prefix):
                self.prefix = prefix
            def locate(self, name):
                return f"{self.prefix}/{name}{self.SUFFIX}"
        """,
    ),
]

PATH_TRANSFORM_STEPS = [
    Template('NEXT $in.replace("$suffix", "_alt$suffix")', transform=lambda path: path.replace(".", "_alt.")),
]
