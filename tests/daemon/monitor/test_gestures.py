"""The Gestures tab. Each outcome is checked by replaying frames through the library's model."""

from gestured import Recognizer
from gestured.teaching.library import Library
from gestured_drivers.motion.performer import perform
from gestured_models.poses.definitions import BUILT_IN
from tests.daemon.monitor.pages import (
    ink,
    is_on_screen,
    paints,
    picture,
    press,
    replayed,
    serving,
    shows,
    tab_to,
    visit,
)
from tests.daemon.teaching.scenes import takes_of
from tests.support import until


def test_every_gesture_and_pose_has_an_animation(page, starter):
    with serving() as url:
        visit(page, url + "#gestures")
        for name in (*starter.gestures, *BUILT_IN):
            page.click(f"#catalogue span:text-is('{name}')")
            page.wait_for_selector(f"#entry-name:text-is('{name}')")
            assert until(lambda: ink(page, "entry-stage")), name
        first = ink(page, "entry-stage")
        assert until(lambda: ink(page, "entry-stage") != first)
        page.reload()
        page.wait_for_selector(f"#entry-name:text-is('{name}')")


def test_a_gesture_is_switched_off_and_made_eager_by_keyboard_and_both_are_undone(page, starter):
    def threshold():
        return Recognizer(Library().model()).thresholds["wave"]

    moves = perform(["wave", "kick"])
    with serving() as url:
        visit(page, url)
        for link in ("header a[href='#gestures']", "#catalogue a:has(span:text-is('wave'))"):
            tab_to(page, link)
            press(page, "Enter")
        page.wait_for_selector("#entry-name:text-is('wave')")
        tab_to(page, "#entry-on")
        press(page, "Space")
        shows(page, "Undo switching wave off")
        assert replayed(moves) == ["kick"]
        press(page, "Space")
        shows(page, "Undo switching wave on")
        press(page, "Tab", "End")
        shows(page, "Undo setting the sensitivity of wave to 1")
        assert threshold() < Recognizer(starter).thresholds["wave"]
        tab_to(page, "#library-undo")
        press(page, "Enter")
        shows(page, "Undo switching wave on")
    assert (replayed(moves), threshold()) == (["wave", "kick"], Recognizer(starter).thresholds["wave"])


def test_nothing_can_be_changed_before_the_library_has_come(page):
    page.route("**/api/library", lambda route: route.abort())
    with serving() as url:
        visit(page, url + "#gestures")
        assert page.locator("#gestures-view :enabled:visible").count() == 0


def test_undo_never_reverses_a_later_change_than_the_one_that_it_was_offered_for(page):
    with serving() as url:
        visit(page, url + "#gestures/gesture:wave")
        page.click("#entry-on")
        shows(page, "Undo switching wave off")
        Library().change("switching kick off", lambda draft: draft.switch("kick", on=False))
        page.click("#job-undo")
        shows(page, "Nothing was undone")
        page.wait_for_selector("#library-undo:text-is('Undo switching kick off')")
        Library().change("switching clap off", lambda draft: draft.switch("clap", on=False))
        page.click("#library-undo")
        page.wait_for_selector("#library-undo:text-is('Undo switching clap off')")
    assert {"wave", "kick", "clap"}.isdisjoint(Library().model().gestures)


def test_examples_are_played_opened_and_deleted(page):
    Library().change("teaching", lambda draft: draft.add_examples("salute", takes_of("salute", seeds=(1, 2))))
    salute = perform(["salute"], seed=9)
    with serving() as url:
        visit(page, url + "#gestures")
        page.click("#catalogue >> text=salute")
        page.click("#takes li:nth-child(2) >> text=Play")
        page.wait_for_selector("#takes li:nth-child(2)[aria-current]")
        assert until(lambda: ink(page, "entry-stage"))
        picture(page, "gestures")
        page.click("#takes >> text=Edit")
        paints(page, "timeline", "salute")
        with page.expect_request(lambda request: "/library/take" in request.url):  # once the rows have been made anew
            page.go_back()
        page.click("#takes >> text=Delete")
        shows(page, "Undo deleting a take of salute")
        assert (Library().contents().examples(), replayed(salute)) == ({"salute": 1}, ["salute"])
        page.set_viewport_size({"width": 390, "height": 844})
        picture(page, "gestures-390")
        assert is_on_screen(page, "#job-undo")
        page.click("#entry-remove")
        shows(page, "Undo removing salute")
        assert "salute" not in replayed(salute)
        page.click("#job-undo")
        shows(page, "Undid removing salute")
    assert replayed(salute) == ["salute"]
