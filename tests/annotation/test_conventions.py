import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain import convention_diff, label_changes, label_status, labels
from tests.factories import api_client, api_url, make_member, make_project


def names(project):
    return [label.name for label in labels.latest(project).active]


def label(project, name):
    return labels.latest(project).named(name)


def post_form(client, project, data, base=1):
    return client.post(f"/p/{project.slug}/convention/edit/", {"base": base, **data})


def test_a_change_makes_a_version_with_a_readable_diff(project, lead):
    api = api_client(lead)
    for definition, examples in (("The writer liked it.", ["Superb"]), ("The writer loved it.", ["Wow"])):
        draft = {"name": "Positive", "definition": definition, "examples": examples}
        published = api.patch(api_url(project, "convention/"), {"labels": [draft], "note": "Sharper"}).json()
    assert (published["version"], published["note"]) == (3, "Sharper")
    assert [version["version"] for version in api.get(api_url(project, "convention/versions/")).json()] == [
        3,
        2,
        1,
    ]
    assert api.get(api_url(project, "convention/versions/2/")).json()["labels"][0]["examples"] == ["Superb"]
    [change] = api.get(api_url(project, "convention/versions/3/changes/")).json()
    assert [part["lines"] for part in change["parts"]] == [
        [[["same", "The writer "], ["removed", "liked "], ["added", "loved "], ["same", "it. "]]],
        [[["removed", "Superb"]], [["added", "Wow"]]],
    ]


@given(st.text("ab 好\n.", max_size=30), st.text("ab 好\n.", max_size=30))
def test_a_diff_holds_both_texts(old, new):
    pieces = convention_diff.words(old, new)
    assert "".join(text for kind, text in pieces if kind != "added").strip() == old.strip()
    assert "".join(text for kind, text in pieces if kind != "removed").strip() == new.strip()


def test_publishing_an_untouched_form_makes_no_version(client, project, lead):
    label_changes.edit(project=project, actor=lead, guidance="One\nTwo")
    client.force_login(lead.user)
    post_form(client, project, {"guidance": "One\r\nTwo"}, base=2)
    project.refresh_from_db()
    assert project.convention_version == 2


def test_a_stale_form_keeps_what_another_lead_changed_meanwhile(client, project, lead):
    pk = label(project, "positive").pk
    label_changes.edit(
        project=project, actor=None, guidance="Theirs", drafts=[{"id": pk, "examples": ["Yum"]}]
    )
    client.force_login(lead.user)
    post_form(client, project, {"guidance": "", f"{pk}-examples": "", f"{pk}-definition": "Mine\r\ntoo"})
    project.refresh_from_db()
    positive = label(project, "positive")
    assert (project.guidance, positive.examples, positive.definition) == ("Theirs", ["Yum"], "Mine\ntoo")


def test_the_form_adds_and_reorders_labels(client, project, lead):
    client.force_login(lead.user)
    post_form(client, project, {f"{label(project, 'positive').pk}-place": "2", "new_labels": "spam\r\n\r\n"})
    assert names(project) == ["negative", "positive", "mixed", "spam"]


@pytest.mark.parametrize(
    ("field", "value"), [("name", "Negative"), ("name", ""), ("place", "²"), ("name", "a|b")]
)
def test_a_refused_form_keeps_what_was_typed(client, project, lead, field, value):
    client.force_login(lead.user)
    pk = label(project, "positive").pk
    response = post_form(client, project, {f"{pk}-{field}": value, f"{pk}-definition": "An hour's work"})
    assert b'role="alert"' in response.content
    assert b"An hour&#x27;s work" in response.content
    assert label(project, "positive").definition == ""


def test_two_labels_can_swap_names_and_an_old_name_still_finds_its_label(project):
    first, second, third = (each.pk for each in labels.of(project).active)
    drafts = [
        {"id": first, "name": "negative"},
        {"id": second, "name": "positive"},
        {"id": third, "name": "both"},
    ]
    label_changes.edit(project=project, actor=None, drafts=drafts)
    assert [label(project, name).pk for name in ("negative", "positive", "mixed")] == [first, second, third]


def test_a_binary_project_refuses_a_third_label(db):
    project = make_project(["yes", "no"], kind="binary")
    api = api_client(make_member(project, "lead"))
    assert api.patch(api_url(project, "convention/"), {"labels": [{"name": "maybe"}]}).status_code == 400


def test_an_items_text_becomes_an_example_and_can_be_taken_out(project):
    arguments = {"project": project, "label": label(project, "mixed"), "text": "So\nso " * 500, "actor": None}
    label_changes.add_example(**arguments)
    [example] = label(project, "mixed").examples
    assert example.startswith("So so So")
    label_changes.remove_example(**arguments)
    assert label(project, "mixed").examples == []


def test_annotators_are_told_of_changes_until_they_have_read_them(project, lead, annotator):
    def news(member):
        return api_client(member).get(api_url(project, "screen/")).json()["changes_html"]

    def read(member, version):
        api_client(member).post(api_url(project, "convention/seen/"), {"version": version})

    read(annotator, 1)
    read(lead, 1)
    label_changes.edit(project=project, actor=lead, guidance="<b>Be fair</b>", note="First note")
    label_changes.edit(project=project, actor=lead, drafts=[{"name": "spam"}])
    assert all(part in news(annotator) for part in ("&lt;b&gt;Be fair", "First note", "spam"))
    assert news(lead) == news(make_member(project)) == ""
    read(annotator, 99)
    assert news(annotator) == ""
    label_changes.edit(project=project, actor=lead, guidance="Be kind")
    assert "kind" in news(annotator)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("patch", "convention/"),
        ("get", "labels/"),
        ("post", "labels/1/merge/"),
        ("post", "labels/1/retire/"),
        ("post", "labels/1/activate/"),
        ("post", "rounds/"),
    ],
)
def test_annotators_cannot_change_the_convention(project, annotator, method, path):
    assert getattr(api_client(annotator), method)(api_url(project, path)).status_code == 403


def test_another_projects_labels_are_out_of_reach(project, lead):
    theirs = labels.of(make_project(name="Other")).active[0].pk
    api, ours = api_client(lead), label(project, "mixed").pk
    assert (
        api.patch(api_url(project, "convention/"), {"labels": [{"id": theirs, "name": "x"}]}).status_code
        == 409
    )
    assert api.post(api_url(project, f"labels/{theirs}/retire/")).status_code == 404
    assert api.post(api_url(project, f"labels/{ours}/merge/"), {"into": theirs}).status_code == 404


@pytest.mark.parametrize("with_labels", [True, False])
def test_every_page_opens_and_survives_garbage(client, db, with_labels):
    project = make_project(["a", "b"] if with_labels else [])
    client.force_login(make_member(project, "lead").user)
    base, huge = f"/p/{project.slug}/", "9" * 30
    for path in ("", "edit/", "labels/", "rounds/", "versions/", f"versions/{int(with_labels)}/"):
        assert client.get(f"{base}convention/{path}?version=%00&label={huge}").status_code == 200
    for path in ("label/", "my-votes/"):
        assert client.get(f"{base}{path}?q=%00&before={huge}&label=NaN").status_code == 200
    for path in (f"label/{huge}/", "label/5/", f"convention/versions/{huge}/"):
        assert client.get(base + path).status_code == 404
    for path in ("edit/", "labels/change/", "rounds/"):
        for garbage in (huge, "\0", ""):
            data = dict.fromkeys(("base", "label", "version", "label_ids", "open"), garbage)
            assert client.post(f"{base}convention/{path}", data).status_code < 500


def test_the_command_prints_what_it_can_publish(project, tmp_path, capsys):
    call_command("convention", project.slug)
    convention = json.loads(capsys.readouterr().out)
    convention["labels"][0] |= {"name": "good", "definition": "Liked it"}
    file = tmp_path / "convention.json"
    file.write_text(json.dumps(convention), "utf-8-sig")
    call_command("convention", project.slug, str(file))
    assert json.loads(capsys.readouterr().out)["version"] == 2
    assert label(project, "good").definition == "Liked it"
    for content in ("{", '{"labels": [3]}'):
        file.write_text(content)
        with pytest.raises(CommandError, match=r"convention\.json"):
            call_command("convention", project.slug, str(file))


@pytest.mark.parametrize("field", ["guidance", "definition", "place"])
def test_a_lead_sees_anothers_change_to_the_same_field_before_replacing_it(client, project, lead, field):
    positive, negative, mixed = (each.pk for each in labels.of(project).active)
    theirs = [{"id": positive, "definition": "Theirs"}, {"id": mixed, "examples": ["Meh"]}]
    label_changes.edit(project=project, actor=None, guidance="Theirs", drafts=theirs, order=[negative])
    client.force_login(lead.user)
    name = field if field == "guidance" else f"{positive}-{field}"
    response = post_form(client, project, {name: "3", f"{mixed}-definition": "Mine"})
    assert "someone else has also changed" in response.text
    assert "<ins>Theirs" in response.text
    assert label(project, "mixed").definition == ""

    form = response.context["form"]
    again = {f"{row['id']}-{key}": text for row in form.rows for key, text in row.items()}
    post_form(client, project, {**again, "guidance": form["guidance"].value()}, base=form["base"].value())
    project.refresh_from_db()
    assert {
        "guidance": project.guidance,
        "definition": label(project, "positive").definition,
        "place": str(names(project).index("positive") + 1),
    } == {"guidance": "Theirs", "definition": "Theirs", "place": "2", field: "3"}
    assert (label(project, "mixed").definition, label(project, "mixed").examples) == ("Mine", ["Meh"])


def test_the_same_change_twice_is_no_clash(project, lead):
    def publish(definition):
        body = {"base": 1, "labels": [{"name": "mixed", "definition": definition}]}
        return api_client(lead).patch(api_url(project, "convention/"), body).status_code

    assert [publish("Both"), publish("Both "), publish("Neither")] == [200, 200, 409]


def test_a_merge_meanwhile_does_not_block_the_form(client, project, lead):
    positive, _, mixed = (each.pk for each in labels.of(project).active)
    label_status.merge(project=project, label_id=mixed, into=positive, actor=None)
    client.force_login(lead.user)
    post_form(client, project, {f"{pk}-definition": f"About {pk}" for pk in (positive, mixed)})
    assert label(project, "positive").definition == f"About {positive}"


def test_a_diff_leaves_out_the_middle_of_long_unchanged_passages():
    filler = "".join(f"word{number} " for number in range(1000))
    same, removed, added = (text for _, text in convention_diff.words(f"{filler}old", f"{filler}new"))
    assert (len(same.split()), removed, added) == (41, "old ", "new ")
    assert "word19 […] word980" in same
