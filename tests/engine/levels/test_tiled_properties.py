"""Custom properties: lists, files, and the classes of a project."""

import json

import pytest

from jostle.engine import FileError
from jostle.engine.levels import read_levels, read_tiled

SIZE = {"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}


def tmx(body, attributes=""):
    size = " ".join(f'{key}="{value}"' for key, value in SIZE.items())
    return f"<map {size} {attributes}>{body}</map>"


def tmj(**fields):
    return json.dumps({"type": "map", **SIZE, **fields})


def typed(kind, value, **more):
    return {"type": kind, "value": value, **more}


def file_property(path):
    return f'<properties><property name="to" type="file" value="{path}"/></properties>'


def project(*classes, folders=(".",)):
    enum = {"id": 9, "name": "Mood", "type": "enum", "storageType": "string", "values": ["calm"]}
    return json.dumps({"folders": folders, "propertyTypes": [enum, *classes]})


def custom_class(name, uses=("property", "object", "tile", "layer", "map"), **members):
    listed = [{"name": member, **fields} for member, fields in members.items()]
    return {"name": name, "type": "class", "useAs": uses, "members": listed}


LISTED = ["Hi", "One\nTwo", " ", 2, 1.0, True, [[], "in"], {"loot": [1, {"deep": ["key"]}]}]


def test_lists_in_xml(write):
    text = tmx("""<properties><property name="it" type="list">
 <item value="Hi"/><item>One
Two</item><item value=" "/><item type="int" value="2"/><item type="float" value="1"/>
 <item type="bool" value="true"/>
 <item type="list">
  <item type="list"/><item value="in"/>
 </item>
 <item type="class" propertytype="Chest"><properties><property name="loot" type="list">
  <item type="object" value="1"/>
  <item type="class"><properties>
   <property name="deep" type="list"><item value="key"/></property>
  </properties></item>
 </property></properties></item>
</property></properties>""")
    assert repr(read_tiled(write("a.tmx", text)).properties) == repr({"it": LISTED})


def test_lists_in_json(write):
    loot = [typed("object", 1), typed("class", {"deep": [typed("string", "key")]})]
    items = [typed("string", text) for text in LISTED[:3]]
    items += [typed("int", 2), typed("float", 1), typed("bool", True)]
    items += [typed("list", [typed("list", []), typed("string", "in")])]
    items += [typed("class", {"loot": loot}, propertytype="Chest")]
    text = tmj(properties=[typed("list", items, name="it")])
    assert repr(read_tiled(write("a.tmj", text)).properties) == repr({"it": LISTED})


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("../maps/next.tmx", "next.tmx"),
        ("art/a.png", "../parts/art/a.png"),
        ("..\\b.png", "../b.png"),
        *((same, same) for same in ("", "/c.png", "C:/c.png", "https://example.org/c", ":/c.png")),
    ],
)
def test_an_inherited_file_is_relative_to_the_map(write, written, expected):
    write("parts/door.tx", f"<template><object>{file_property(written)}</object></template>")
    tiles = [{"id": 0, "properties": [typed("list", [typed("file", written)], name="to")]}]
    write("parts/set.tsj", json.dumps({"tilewidth": 8, "tileheight": 8, "tiles": tiles}))
    body = f"""<tileset firstgid="1" source="../parts/set.tsj"/>
<layer width="1" height="1"><data encoding="csv">1</data></layer>
<objectgroup><object template="../parts/door.tx"/><object gid="1"/>
 <object>{file_property("./own.png")}</object></objectgroup>"""
    ground, things = read_tiled(write("maps/a.tmx", tmx(body))).layers
    found = [each.properties["to"] for each in (ground.tiles[1], *things.objects)]
    assert found == [[expected], expected, [expected], "./own.png"]


def test_objects_of_one_template_share_no_list(write):
    items = '<properties><property name="bag" type="list"><item value="a"/></property></properties>'
    write("t.tx", f"<template><object>{items}</object></template>")
    body = '<objectgroup><object template="t.tx"/><object template="t.tx"/></objectgroup>'
    first, second = read_tiled(write("a.tmx", tmx(body))).layers[0].objects
    first.properties["bag"].clear()
    assert second.properties == {"bag": ["a"]}


CLASSES = (
    custom_class("Stats", speed=typed("float", 1), icon=typed("file", "art/icon.png")),
    custom_class(
        "Guard",
        lives=typed("int", 3),
        mood=typed("string", "calm", propertyType="Mood"),
        stats=typed("class", {"speed": 2}, propertyType="Stats"),
    ),
    custom_class("Floor", ["layer"], solid=typed("bool", True)),
)
GUARD = {"lives": 3, "mood": "calm", "stats": {"speed": 2.0, "icon": "../art/icon.png"}}


@pytest.mark.parametrize("given", [False, True])
def test_class_defaults_lie_under_all_that_is_stated(write, given):
    path = write("game.json" if given else "game.tiled-project", project(*CLASSES))
    body = """<tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="0" type="Guard">
 <properties><property name="lives" type="int" value="5"/></properties></tile></tileset>
<layer class="Floor" width="1" height="1"><data encoding="csv">1</data></layer>
<objectgroup><object type="Guard"/><object gid="1"/><object type="Floor"/><object type="Other">
 <properties><property name="own" type="class" propertytype="Stats"/></properties></object>
</objectgroup>"""
    level = write("maps/a.tmx", tmx(body, 'class="Guard"'))
    level = read_tiled(level, project=path) if given else read_levels(level).levels[0]
    ground, things = level.layers
    assert (level.properties, ground.properties) == (GUARD, {"solid": True})
    assert ground.tiles[1].properties == GUARD | {"lives": 5}
    assert [thing.properties for thing in things.objects] == [
        GUARD,
        GUARD | {"lives": 5},
        {},
        {"own": {"speed": 1.0, "icon": "../art/icon.png"}},
    ]


def test_a_project_gives_the_members_of_a_json_value_their_types(write):
    write("game.tiled-project", project(*CLASSES))
    stated = typed("class", {"stats": {"speed": 4, "icon": "a.png"}, "lives": "many"})
    thing = {"properties": [stated | {"name": "it", "propertytype": "Guard"}]}
    write("parts/t.tj", json.dumps({"type": "template", "object": thing}))
    layer = {"type": "objectgroup", "objects": [{"template": "../parts/t.tj"}]}
    (thing,) = read_tiled(write("maps/a.tmj", tmj(layers=[layer]))).layers[0].objects
    expected = GUARD | {"lives": "many", "stats": {"speed": 4.0, "icon": "../parts/a.png"}}
    assert repr(thing.properties) == repr({"it": expected})


def test_the_nearest_project_counts_and_of_two_the_one_that_holds_the_map(write):
    def with_lives(lives, folders):
        return project(custom_class("Guard", lives=typed("int", lives)), folders=folders)

    write("a.tiled-project", with_lives(1, ["maps"]))
    write("b.tiled-project", with_lives(2, ["others"]))
    level = write("maps/a.tmx", tmx("", 'class="Guard"'))
    assert read_tiled(level).properties == {"lives": 1}
    write("maps/c.tiled-project", with_lives(3, []))
    assert read_tiled(level).properties == {"lives": 3}


@pytest.mark.parametrize(
    "text",
    [
        "{",
        project(custom_class("Guard", me=typed("class", {}, propertyType="Guard"))),
        project(custom_class("Guard", lives=typed("int", "many"))),
    ],
)
def test_a_bad_project_costs_the_map_only_if_it_was_asked_for(write, text):
    path, level = write("game.tiled-project", text), write("a.tmx", tmx("", 'class="Guard"'))
    with pytest.warns(UserWarning, match="game.tiled-project"):
        assert read_tiled(level).properties == {}
    with pytest.raises(FileError, match=r"game\.tiled-project"):
        read_tiled(level, project=path)
