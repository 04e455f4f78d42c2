use super::DataFormat::{Csv, Ini, Json, Text, Toml, Tsv, Xml, Yaml};
use super::*;
use crate::formats::text::Text as DecodedText;

/// Returns `key=value` for each value of a file that must parse.
#[track_caller]
fn list_values(format: DataFormat, text: &str) -> Vec<String> {
    let file = read_data(format, text);
    assert!(file.is_parsed, "{text}");
    let values = file.strings.iter().filter(|string| string.role == DataRole::Value);
    values.map(|string| format!("{}={}", string.key.as_deref().unwrap_or_default(), string.value)).collect()
}

fn list_strings(format: DataFormat, text: &str, role: DataRole) -> Vec<String> {
    let strings = read_data(format, text).strings.into_iter();
    strings.filter(|string| string.role == role).map(|string| string.value.into()).collect()
}

fn apply_replacement(format: DataFormat, text: &str, string: &DataString, new_value: &str) -> Option<String> {
    let edits = replace_data_string(format, text, string, new_value)?;
    Some(String::from_utf8(crate::base::apply_edits(text.as_bytes(), &edits)).unwrap())
}

#[track_caller]
fn replace_value(format: DataFormat, text: &str, old_value: &str, new_value: &str) -> Option<String> {
    let file = read_data(format, text);
    apply_replacement(format, text, file.strings.iter().find(|string| string.value == old_value).unwrap(), new_value)
}

#[test]
fn from_path_ignores_letter_case() {
    let formats = ["a/B.JSON", "a.tmx", "a.ldtk", "a.yml", "a.png", "a.json/b"].map(DataFormat::from_path);
    assert_eq!(formats, [Some(Json), Some(Xml), Some(Json), Some(Yaml), None, None]);
}

#[test]
fn json_reads_comments_escapes_and_lines() {
    let text = "\u{feff}// a.png\r\n{\"é\": {\"icon\": \"x\\/\\u00e9.png\", /* b */ hits: [1, ['a'], NaN, \"b\",]}}";
    assert_eq!(list_values(Json, text), ["icon=x/é.png", "hits=a", "hits=b"]);
    assert_eq!(list_strings(Json, text, DataRole::Key), ["é", "icon", "hits"]);
    assert_eq!(&text[read_data(Json, text).strings[2].span.range()], "\"x\\/\\u00e9.png\"");
    assert_eq!(list_values(Json, "{\"a\": \"x\"}\n{\"b\": [{\"c\": 1}, \"y\"]}\n"), ["a=x", "b=y"]);
}

#[test]
fn map_editor_properties_use_their_name_as_key() {
    let tiled_json = r#"{"properties": [{"value": "a.ogg", "name": "music"}], "item": {"name": "n", "value": "v"}}"#;
    assert_eq!(list_values(Json, tiled_json), ["music=a.ogg", "name=music", "name=n", "value=v"]);
    let ldtk = r#"{"fieldInstances": [{"__identifier": "cries", "__value": ["a", "b"]}]}"#;
    assert_eq!(list_values(Json, ldtk), ["__identifier=cries", "cries=a", "cries=b"]);
    let tiled_xml = r#"<map><property value="a.ogg" name="music"/><property name="sign">hi</property></map>"#;
    assert_eq!(list_values(Xml, tiled_xml), ["music=a.ogg", "name=music", "name=sign", "sign=hi"]);
}

#[test]
fn toml_strings_are_in_source_order() {
    let text = "[a]\nx = 'p'\n[[b]]\ny = [1, \"q\", { z = '''r''' }]\n[a.c]\nw = \"s\"\n";
    assert_eq!(list_values(Toml, text), ["x=p", "y=q", "z=r", "w=s"]);
}

#[test]
fn csv_variants_give_the_same_values() {
    for text in [
        "id,icon,mass\naxe,é.png,1.5\nbow,\"b, c.png\",2",
        "\u{feff}id;icon;mass\r\naxe;é.png;1,5\r\nbow;b, c.png;2\r\n",
        "sep=|\r\nid|icon|mass\r\naxe|é.png|1\r\nbow|b, c.png|\r\n",
        "id\ticon\tmass\raxe\té.png\t1\rbow\tb, c.png\t2\r",
        "\"id\",\"icon\",\"mass\"\n\"axe\",\"é.png\",\"1\"\n\"bow\",\"b, c.png\",\"\"",
        " id , icon , mass\n axe , é.png , 1\n\n  \n bow , \"b, c.png\" ,",
        ",,,\n,id,icon,\n,axe,é.png,\n,,,\n,bow,\"b, c.png\",\n",
    ] {
        for format in [Csv, Tsv] {
            assert_eq!(list_values(format, text), ["id=axe", "icon=é.png", "id=bow", "icon=b, c.png"], "{text:?}");
        }
    }
}

#[test]
fn csv_header_is_optional_and_may_follow_a_title() {
    assert_eq!(list_values(Csv, "Items;\n\nid;icon\naxe;a.png\n"), ["=Items", "id=axe", "icon=a.png"]);
    assert_eq!(list_values(Csv, "axe,a.png\nbow,b.png\n"), ["=axe", "=a.png", "=bow", "=b.png"]);
    assert_eq!(list_values(Csv, "icon\na.png\nb;c.png\n"), ["icon=a.png", "icon=b;c.png"]);
    assert_eq!(list_values(Csv, "id,line\n1,\"a \"\"b\"\"\nc\"\n"), ["line=a \"b\"\nc"]);
}

#[test]
fn spreadsheet_encodings_survive_a_replacement() {
    let encode_utf16: fn(&str) -> Vec<u8> =
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encode_windows_1252: fn(&str) -> Vec<u8> = |text| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for encode in [encode_utf16, encode_windows_1252] {
        let text = decode_data_text(&DecodedText::decode(encode("coût;icône\r\n5 €;épée.png\r\n"))).unwrap();
        let string = read_data(Csv, text.as_str()).strings.pop().unwrap();
        assert_eq!((string.key.as_deref(), string.value.as_str()), (Some("icône"), "épée.png"));
        let edits = replace_data_string(Csv, text.as_str(), &string, "œ;uf.png").unwrap();
        assert_eq!(apply_data_edits(Csv, &text, &edits), Some(encode("coût;icône\r\n5 €;\"œ;uf.png\"\r\n")));
    }
}

#[test]
fn apply_data_edits_rejects_a_duplicate_toml_key() {
    let text = DecodedText::decode("a = 1\nb = 2".into());
    let key = &read_data(Toml, text.as_str()).strings[0];
    let rename_key = |name| apply_data_edits(Toml, &text, &replace_data_string(Toml, text.as_str(), key, name)?);
    assert_eq!(rename_key("c.png"), Some("\"c.png\" = 1\nb = 2".into()));
    assert_eq!(rename_key("b"), None);
}

#[test]
fn yaml_reads_every_scalar_style() {
    let text = "# é\na: &x p # é\nb: [*x, 'q''r', 3, {c: \"s\\tt\"}]\nd:\ne: >-\n  u\n  v\n---\n- w\n";
    assert_eq!(list_values(Yaml, text), ["a=p", "b=q'r", "c=s\tt", "e=u v", "=w"]);
}

#[test]
fn xml_reads_attributes_and_text() {
    let text = "\u{feff}<?xml version='1.0'?><!-- x.png --><a w='3' b='é &amp; f'>\n <c> g &lt; h </c><d><![CDATA[i&]]></d></a>";
    assert_eq!(list_values(Xml, text), ["b=é & f", "c=g < h", "d=i&"]);
    assert_eq!(list_strings(Xml, text, DataRole::Key), ["a", "w", "b", "c", "d"]);
}

#[test]
fn ini_reads_continuations_quotes_and_comments() {
    let text = "; x.png\r\n[ui]\r\na = res://p.png ; note\r\nb: \"q ; r\"\r\nc =\r\n  res://s.wav\r\n  take #2.wav\r\nd=4\r\nres://t\r\n";
    assert_eq!(list_values(Ini, text), ["a=res://p.png", "b=q ; r", "c=res://s.wav", "c=take #2.wav", "ui=res://t"]);
}

#[test]
fn plain_text_gives_lines_and_path_tokens() {
    let text = "  intro \r\n1 2 3\nshow 'my, file.png' (b.wav) icon:res://c.png, then d/e.\nsong = f g.ogg";
    assert_eq!(list_values(Text, text).len(), 3);
    let tokens = list_strings(Text, text, DataRole::Token);
    for expected in ["my, file.png", "b.wav", "res://c.png", "d/e", "f g.ogg"] {
        assert!(tokens.iter().any(|token| token == expected), "{expected} is not in {tokens:?}");
    }
}

#[test]
fn lists_inside_values_give_tokens() {
    for (format, text) in [
        (Csv, "id,cries\n1,a.wav|b.wav\n"),
        (Json, r#"["a.wav;b.wav"]"#),
        (Yaml, "é: |\n  a.wav\n  b.wav\n"),
        (Xml, "<a>a.wav b.wav</a>"),
        (Ini, "cries = a.wav ; b.wav"),
    ] {
        assert_eq!(replace_value(format, text, "b.wav", "c/d.wav"), Some(text.replace("b.wav", "c/d.wav")));
        assert_eq!(replace_value(format, text, "b.wav", "c d.wav"), None);
    }
    assert_eq!(replace_value(Json, r#"["x\/a.wav;x\/b.wav"]"#, "x/b.wav", "c.wav"), None);
}

#[test]
fn invalid_files_fall_back_to_plain_text() {
    for (format, text) in [
        (Json, r#"{"a": 1 "b": "x\/é.png"}"#),
        (Json, r#"{"b": "x/é.png""#),
        (Toml, "a = \nb = 'x/é.png'"),
        (Csv, "a,b\n\"c,d\ne,x/é.png\n"),
        (Yaml, "a: [\nb: x/é.png\n}"),
        (Xml, "<a><b c=\"x/&#233;.png\"></a>"),
        (Xml, "<a><b>x/é.png</b>"),
    ] {
        let file = read_data(format, text);
        assert!(!file.is_parsed && file.strings.iter().any(|string| string.value == "x/é.png"), "{text}: {file:?}");
    }
}

#[test]
fn bulk_data_gives_no_strings() {
    let (numbers, base64) = (["17"; 20_000].join(","), "eJz/+A0=".repeat(20_000));
    let ldtk_tiles = [r#"{"px":[0,8],"t":3}"#; 5_000].join(",");
    for (format, text) in [
        (Json, format!(r#"{{"data": [{numbers}], "zip": "{base64}", "gridTiles": [{ldtk_tiles}]}}"#)),
        (Toml, format!("data = [{numbers}]")),
        (Yaml, format!("data: [{numbers}]")),
        (Csv, format!("{numbers}\n{numbers}\n")),
        (Text, format!("{numbers}\n{base64}\n")),
        (Xml, format!("<a><a>\n{numbers}\n</a><a> {base64} </a>{}</a>", "<a gid='1'/>".repeat(5_000))),
    ] {
        let file = read_data(format, &text);
        assert!(file.is_parsed && file.strings.iter().all(|string| string.role == DataRole::Key), "{format:?}");
        assert!(file.strings.len() <= 3, "{format:?}");
    }
}

#[test]
fn deep_nesting_keeps_the_innermost_string() {
    for (format, prefix, opener, closer) in [
        (Json, "", "[", "]"),
        (Toml, "a = ", "[", "]"),
        (Yaml, "", "[", "]"),
        (Yaml, "", "- ", ""),
        (Xml, "", "<a>", "</a>"),
    ] {
        let text = format!("{prefix}{}\"a.png\"{}", opener.repeat(50_000), closer.repeat(50_000));
        assert!(read_data(format, &text).strings.iter().any(|string| string.value == "a.png"), "{format:?}");
    }
}

#[test]
fn yaml_aliases_are_not_expanded() {
    let mut text = "k0: &k0 [a.png, bat]\n".to_owned();
    for level in 1..64 {
        text += &format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1);
    }
    assert_eq!(list_values(Yaml, &text), ["k0=a.png", "k0=bat"]);
    assert!(replace_value(Yaml, &text, "a.png", "b.png").is_some());
    assert_eq!(replace_value(Yaml, &text, "bat", "owl"), None);
}

#[test]
fn replacement_keeps_the_style_and_quotes_only_when_needed() {
    let latin1_xml = "<?xml version='1.0' encoding='ISO-8859-1'?><a>x/a</a>";
    for (format, text, new_value, expected) in [
        (Json, r#"["x\/a"]"#, "y/\"é", Some(r#"["y\/\"é"]"#)),
        (Json, r#"["x/\u0061"]"#, "y/🦀", Some(r#"["y/\ud83e\udd80"]"#)),
        (Toml, "k = 'x/a' # c", "it's", Some("k = \"it's\" # c")),
        (Toml, "['x/a']\nk = 1", "b", Some("['b']\nk = 1")),
        (Toml, "['x/a'.p]\n['x/a'.q]", "b", None),
        (Csv, "id;k\n1; x/a \n", "b, c", Some("id;k\n1; b, c \n")),
        (Csv, "id,k\n1, x/a\n", "b, c", Some("id,k\n1,\"b, c\"\n")),
        (Yaml, "k: x/a # c", "res://b, c", Some("k: res://b, c # c")),
        (Yaml, "k: [x/a]", "b, c", Some("k: ['b, c']")),
        (Yaml, "k: \"x/a\"  # \"c\"", "b", Some("k: \"b\"  # \"c\"")),
        (Yaml, "k: x/a", "no", Some("k: 'no'")),
        (Yaml, "k: x/a", "007", Some("k: '007'")),
        (Xml, "<a b='x/a'/>", "'\"&", Some("<a b='&apos;\"&amp;'/>")),
        (Xml, latin1_xml, "é", Some(&latin1_xml.replace("x/a", "&#233;"))),
        (Ini, "k = x/a ; c", "b c", Some("k = b c ; c")),
        (Ini, "k = x/a", "100%", None),
        (Text, "show \"x/a\"", "b c", Some("show \"b c\"")),
        (Text, "show x/a", "b c", None),
    ] {
        assert_eq!(replace_value(format, text, "x/a", new_value).as_deref(), expected, "{text}");
    }
}

const SAMPLES: [(DataFormat, &str); 8] = [
    (Json, "\u{feff}{\"é\": [\"a\\/b.png\", {k: 'c'}], // 🦀\r\n\"d\": \"\\u00e9\"}\n[\"e\"]"),
    (Toml, "\u{feff}k = \"é.png\" # é\r\n'l' = ['b', { m = '''c''' }]\r\n[n]\r\no = \"\"\"\r\nd\"\"\""),
    (Csv, "\u{feff}id;icon;note\r\nr1;é.png;\"x;y\"\r\nr2; b ;c\r\nr3;d;e"),
    (Tsv, "id\ticon\nr1\ta.png\nr2\t\"b\"\nr3\tc\n"),
    (
        Yaml,
        "\u{feff}# 🦀\r\né: a.png # é\r\nb:\r\n  - 'c' # 'é'\r\n  - {d: e, \"f\": [g, \"h\" ]}\r\nt: |\r\n  é\r\ni: !!str j",
    ),
    (Xml, "\u{feff}<?xml version=\"1.0\"?><é a=\"b.png\" c='d'>\r\n e &amp; f <g><![CDATA[h]]></g></é>"),
    (Ini, "\u{feff}[é]\r\na = b.png ; c\r\nd: \"e\"\r\nf =\r\n  g\r\n"),
    (Text, "\u{feff}é.png\r\n  b c \nd"),
];

fn generate_value(rng: &mut fastrand::Rng) -> String {
    let fragments: Vec<&str> =
        "a~é~🦀~/~.png~res://~ ~,~;~|~\t~\n~\"~'~\\~&~<~]]>~#~: ~=~%~[~{~- ~*~\u{1}~1".split('~').collect();
    let mut value = String::new();
    for _ in 0..rng.usize(..4) {
        value += fragments[rng.usize(..fragments.len())];
    }
    // The letter keeps the value from being empty or numeric, and such values are not listed.
    value.insert(value.floor_char_boundary(rng.usize(..=value.len())), 'z');
    value
}

#[test]
fn replacement_changes_exactly_one_string() {
    let list_whole_strings = |file: DataFile| -> Vec<DataString> {
        assert!(file.is_parsed, "{file:?}");
        file.strings.into_iter().filter(|string| string.role != DataRole::Token).collect()
    };
    let mut rng = fastrand::Rng::with_seed(14);
    for (format, text) in SAMPLES {
        let strings = list_whole_strings(read_data(format, text));
        let mut replacement_count = 0;
        for _ in 0..2_000 {
            let (index, new_value) = (rng.usize(..strings.len()), generate_value(&mut rng));
            let Some(new_text) = apply_replacement(format, text, &strings[index], &new_value) else { continue };
            let mut expected: Vec<&str> = strings.iter().map(|string| string.value.as_str()).collect();
            expected[index] = &new_value;
            let new_strings = list_whole_strings(read_data(format, &new_text));
            let actual: Vec<&str> = new_strings.iter().map(|string| string.value.as_str()).collect();
            assert_eq!(actual, expected, "{new_text:?}");
            replacement_count += 1;
        }
        assert!(replacement_count > 500, "{format:?}: {replacement_count}");
    }
}

#[test]
fn corrupted_files_give_valid_spans() {
    let mut rng = fastrand::Rng::with_seed(14);
    for _ in 0..4_000 {
        let mut text = SAMPLES[rng.usize(..SAMPLES.len())].1.to_owned();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.ceil_char_boundary((start + rng.usize(..6)).min(text.len()));
            let insertion = ["", "\u{feff}", "\0", "\r", &generate_value(&mut rng)][rng.usize(..5)].to_owned();
            text.replace_range(start..end, &insertion);
        }
        for (format, _) in SAMPLES {
            let strings = read_data(format, &text).strings;
            assert!(strings.is_sorted_by_key(|string| string.span.start), "{format:?}: {text:?}");
            for string in &strings {
                assert!(text.get(string.span.range()).is_some(), "{format:?}: {text:?}");
                apply_replacement(format, &text, string, "a, b.png");
            }
        }
    }
}
