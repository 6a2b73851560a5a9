"""Properties of the parsers of paths and of numbered names."""

import unicodedata
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from segue.media.sequence import Numbered, first_image, stands_for_many
from segue.timeline.paths import comparable_parts, native_path, sequence_path

awkward = st.sampled_from([*"%#?&+ .;[]-09é東🎬\n", "e\u0301", "%20", "%2F", "%d", "file"])
names = (
    st.lists(awkward | st.characters(codec="utf-8", exclude_characters="/\\:\0"), min_size=1, max_size=6)
    .map("".join)
    .filter(lambda name: name != ".")
)
tails = st.lists(names, min_size=1, max_size=4)
drives = st.sampled_from("CDz")
images = st.builds(
    Numbered,
    names.filter(lambda prefix: prefix[-1] not in "0123456789") | st.just(""),
    st.integers(0, 10**7),
    st.integers(1, 8),
    st.sampled_from([".dpx", ".EXR", ".tiff", ".jpg"]),
)


@given(tails, st.sampled_from(["file://", "file:", "FILE://localhost"]))
def test_a_posix_path_survives_as_a_url(parts, scheme):
    path = PurePosixPath("/", *parts)
    assert native_path(path.as_uri()) == native_path(scheme + quote(str(path))) == str(path)


@given(drives, tails, st.sampled_from(["file:///{}:", "file://{}:", "file://localhost/{}%3a", "file:/{}:"]))
def test_a_drive_survives_in_every_hosts_spelling(drive, parts, start):
    assert native_path("/".join([start.format(drive), *map(quote, parts)])) == "/".join([f"{drive}:", *parts])


@given(st.sampled_from(["nas", "10.0.0.2", "edit-1"]), tails)
def test_a_share_survives_as_a_url_or_a_long_path(host, parts):
    spellings = "/".join([f"file://{host}", *map(quote, parts)]), "\\".join([f"\\\\?\\UNC\\{host}", *parts])
    assert {PureWindowsPath(native_path(one)) for one in spellings} == {
        PureWindowsPath("/".join([f"//{host}", *parts]))
    }


@given(st.sampled_from(["/", "D:\\", "\\\\nas\\"]), tails)
def test_a_bare_path_is_taken_literally(root, parts):
    assert native_path(path := root + root[-1].join(parts)) == path


@given(tails, st.sampled_from(["NFC", "NFD"]), st.sampled_from("/\\"))
def test_paths_compare_alike_in_any_form_case_and_system(parts, form, separator):
    shouted = ["".join(one.upper() if one.isascii() else one for one in part) for part in parts]
    respelt = unicodedata.normalize(form, separator.join(shouted))
    assert comparable_parts(respelt) == comparable_parts("/".join(parts))
    assert len(comparable_parts(respelt)) == len(parts)


@given(st.text() | st.text().map("file:/{}".format) | st.lists(awkward).map("".join))
def test_any_text_is_some_path(text):
    path = first_image(native_path(text))
    assert len(path) <= len(text) + 1 and comparable_parts(path)
    assert (numbered := Numbered.parse(text)) is None or numbered.name() == text


@given(images, st.integers(0, 2000))
def test_a_numbered_name_gives_its_number_and_its_neighbours(image, later):
    parsed = Numbered.parse(image.name(later))
    assert (parsed.prefix, parsed.number, parsed.name()) == (image.prefix, image.number + later, image.name(later))
    assert image.name(later) in Numbered.parse(image.name(later + 1)).earlier_names()


@given(tails, images, st.booleans())
def test_a_range_and_the_halves_of_a_reference_name_the_first_image(parts, image, has_slash):
    folder, number = PurePosixPath("/", *parts), f"{image.number:0{image.digits}}"
    spelt = f"{folder}/{image.prefix}[{number}-{image.number + 99}]{image.suffix}"
    assert stands_for_many(spelt) and first_image(spelt) == f"{folder}/{image.name()}"
    assert sequence_path(folder.as_uri() + "/" * has_slash, quote(image.name())) == first_image(spelt)
    assert sequence_path(str(folder) + "/" * has_slash, image.name()) == first_image(spelt)
