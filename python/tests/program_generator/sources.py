"""The first step of a flow: where its value is written."""

from .template import Template

LITERAL_SOURCES = [
    Template('NEXT "$text"'),
    Template("NEXT '$text'"),
    Template("NEXT ~NAME", '~NAME = "$text"'),
    Template("NEXT ~NAME", '~NAME = "$other"\n~NAME = "$text"'),
    Template("NEXT ~NAME", 'try:\n    ~NAME = "$other"\n    int("x")\nexcept ValueError:\n    ~NAME = "$text"'),
    Template('NEXT ~TABLE["b"]', '~TABLE = {"a": "$other", "b": "$text"}'),
    Template('NEXT ~TABLE["a"]', '~TABLE = {"a": "$other"}\n~TABLE.update(a="$text")'),
    Template('NEXT ~TABLE["a"][1]["b"]', '~TABLE = {"a": [None, {"b": "$text", "c": "$other"}]}'),
    Template("for $key in ~TABLE:\n    NEXT $key", '~TABLE = {"$text": 1, "$other": 2}'),
    Template("NEXT random.choice(~NAMES)", '~NAMES = ("$text", "$other")'),
    Template("NEXT ~get()", 'def ~get(name="$text"):\n    return name'),
    Template("~use()", 'def ~use(*, name="$text"):\n    NEXT name'),
    Template("NEXT ~Kind.B.value", 'class ~Kind(enum.Enum):\n    A = "$other"\n    B = "$text"'),
    Template("NEXT ~Kind.B", 'class ~Kind(enum.StrEnum):\n    A = "$other"\n    B = "$text"'),
    Template("for $kind in ~Kind:\n    NEXT $kind.value", '~Kind = enum.Enum("Kind", {"A": "$other", "B": "$text"})'),
    Template("NEXT ~Item().name", '@dataclasses.dataclass\nclass ~Item:\n    name: str = "$text"'),
    Template(
        "NEXT ~Item().names[0]",
        '@dataclasses.dataclass\nclass ~Item:\n    names: list = dataclasses.field(default_factory=lambda: ["$text"])',
    ),
    Template(
        "~Child().use()",
        """
        class ~Base:
            name = "$other"
            def use(self):
                NEXT self.name
        class ~Child(~Base):
            name = "$text"
        """,
    ),
    Template(
        "NEXT ~Child().get()",
        """
        class ~Base:
            $name = "$other"
            def get(self):
                return self.$name
        class ~Mixin:
            $name = "$text"
        class ~Child(~Mixin, ~Base):
            pass
        """,
    ),
    Template("NEXT self.$name", members='$name = "$text"'),
    Template("NEXT self.$name", members='$name = "$other"', props='$name = "$text"'),
    Template("for $name in self.$names:\n    NEXT $name", members="$names = ()", props='$names = ["$text", "$other"]'),
    Template('NEXT getattr(self, "$name", "$other")', props='$name = "$text"'),
]

DATA_SOURCES = [
    Template('NEXT json.load(open("data/$file.json"))["name"]', files={"data/$file.json": '{"name": "$text"}'}),
    Template(
        'for $key in json.loads(pathlib.Path("data/$file.json").read_text()):\n    NEXT $key',
        files={"data/$file.json": '{"$text": 1, "$other": 2}'},
    ),
    Template(
        'for $line in open("data/$file.jsonl"):\n    NEXT json.loads($line)["name"]',
        files={"data/$file.jsonl": '{"name": "$text"}\n{"name": "$other"}\n'},
    ),
    Template(
        'for $row in ~load("$file")["item"]:\n    NEXT ~Item(**$row).name',
        """
        @dataclasses.dataclass
        class ~Item:
            name: str = "$other"
        def ~load(stem):
            with (pathlib.Path(__file__).resolve().parents[$depth] / "data" / f"{stem}.toml").open("rb") as file:
                return tomllib.load(file)
        """,
        files={"data/$file.toml": "[[item]]\nname = '$text'\n[[item]]\n"},
    ),
    Template(
        'for $row in csv.DictReader(open("data/$file.csv", encoding="utf-8-sig"), delimiter=";"):\n'
        '    NEXT $row["name"]',
        files={"data/$file.csv": "\ufeffname;mass\r\n$text;1,5\r\n$other;2\r\n"},
    ),
    Template(
        'for $row in csv.reader(open(os.path.join("data", "$file.tsv")), delimiter="\\t"):\n    NEXT $row[1]',
        files={"data/$file.tsv": "1\t$text\n2\t$other\n"},
    ),
    Template(
        'for $element in xml.etree.ElementTree.parse("data/$file.xml").iter("item"):\n'
        '    NEXT ($element.get("name") or $element.text)',
        files={"data/$file.xml": '<items><item name="$text"/><item>$other</item></items>'},
    ),
    Template(
        '$parser = configparser.ConfigParser()\n$parser.read("data/$file.ini")\nNEXT $parser["theme"]["name"]',
        files={"data/$file.ini": "[theme]\nname = $text\n"},
    ),
    Template(
        'for $line in open("data/$file.lst").read().splitlines():\n    NEXT $line',
        files={"data/$file.lst": "$text\n$other\n"},
    ),
    Template(
        'for $word in open("data/$file.txt").read().split():\n    NEXT $word',
        files={"data/$file.txt": "$text $other\n"},
    ),
]

# These produce a name, never a whole path.
NAME_SOURCES = [
    Template("NEXT ~Kind.$text.name", "class ~Kind(enum.Enum):\n    $other = 1\n    $text = 2"),
    Template("NEXT ~Kind.$text", "class ~Kind(enum.StrEnum):\n    $text = enum.auto()"),
    Template("NEXT type($module.$text()).__name__", "class $text:\n    pass"),
    Template("for $key in dict($text=1, $other=2):\n    NEXT $key"),
    Template("~use($text=1)", "def ~use(**options):\n    for key in options:\n        NEXT key"),
    Template('for $index in range(3):\n    NEXT f"$text{$index}"', value_suffixes=("0", "1", "2")),
    Template('for $index in range(4, 0, -2):\n    NEXT ("$text%02d" % $index)', value_suffixes=("04", "02")),
    Template('NEXT f"$text{random.randint(1, ~LAST):03}"', "~LAST = 2", value_suffixes=("001", "002")),
    Template('for $index, _ in enumerate("ab", 1):\n    NEXT ("$text" + str($index * 2))', value_suffixes=("2", "4")),
    Template('$index = 0\nwhile $index < 2:\n    $index += 1\n    NEXT f"$text{$index}"', value_suffixes=("1", "2")),
    Template('for $letter in "xy":\n    NEXT ("$text" + $letter)', value_suffixes=("x", "y")),
]

# These produce a whole path, never a name.
LISTING_SOURCES = [
    Template('for $path in glob.glob("$directory/*$suffix"):\n    NEXT ("res://" + $path)'),
    Template('for $name in os.listdir("$directory"):\n    NEXT f"res://$directory/{$name}"'),
    Template('for $path in pathlib.Path("$directory").iterdir():\n    NEXT ("res://" + $path.as_posix())'),
    Template(
        'for $path in (~ROOT / "$directory").glob("*$suffix"):\n    NEXT f"res://{$path.relative_to(~ROOT)}"',
        "~ROOT = pathlib.Path(__file__).resolve().parents[$depth]",
    ),
]
