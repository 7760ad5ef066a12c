import time

from playwright.sync_api import expect

from tests.console.room import eventually, fill_in, press, submit, type_login

COUNT_NOTES = """
    window.pitches = [];
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (atS) {
      pitches.push(this.frequency.value);
      start.call(this, atS);
    };
"""
WARNING_HZ, CRITICAL_HZ, FAULT_HZ = 660, 990, 390


def hear(page, pitch_hz):
    eventually(page, lambda: pitch_hz in page.evaluate("pitches"))
    page.evaluate("pitches.length = 0")


def cards(page):
    return page.get_by_role("region", name="Alarm queue").get_by_role("link")


def test_an_alarm_on_another_page_is_heard_answered_and_closed_by_keyboard_alone(room, page):
    page.add_init_script(COUNT_NOTES)
    room.log_in(page, "operator", to="dashboard")
    expect(page.get_by_text("0 of 2 watching")).to_be_visible()

    fall = room.sees()
    bar = page.get_by_role("region", name="Foremost alarm")
    expect(bar).to_contain_text("Warning · Fall, Ticket hall")
    hear(page, WARNING_HZ)
    page.keyboard.press("a")
    expect(bar).to_contain_text("Acknowledged by operator")

    room.sees_change(fall, severity="SEVERITY_CRITICAL")
    expect(page).to_have_title("CRITICAL · Fall, Ticket hall")
    hear(page, CRITICAL_HZ)
    page.keyboard.press("o")
    expect(page.get_by_role("article")).to_contain_text("Landed on the floor")
    for key in "r", "Space", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("This person has not been seen to get up.")).to_be_visible()
    assert room.stored(fall)["state"] == "unacknowledged"

    for key in "Space", "Enter":
        page.keyboard.press(key)
    expect(cards(page)).to_have_count(0)
    assert room.stored(fall)["outcome"] == "real"


def test_the_queue_puts_whoever_is_down_first_and_a_flood_hides_none_of_them(room, page):
    room.sees("stairs", ago_s=50, severity="SEVERITY_CRITICAL", end_s=time.time())
    room.sees("hall", ago_s=30)
    room.sees("stairs", ago_s=20)
    room.sees("hall", ago_s=10, severity="SEVERITY_CRITICAL")
    room.sees("hall", severity="SEVERITY_NOTICE")
    room.log_in(page, "viewer")
    down = ["Critical", "Ticket hall", "East stairs"]
    expect(cards(page)).to_have_count(4)
    expect(cards(page)).to_contain_text([*down, "Was down"])
    expect(page.get_by_role("button", name="Acknowledge")).to_have_count(0)
    expect(page.get_by_role("link", name="Set-up")).to_have_count(0)

    for _ in range(10):
        room.sees("stairs", end_s=time.time())
    expect(page.get_by_text("East stairs: 11 up again")).to_be_visible()
    expect(cards(page)).to_have_count(3)
    expect(cards(page)).to_contain_text(down)


def test_a_worse_alarm_does_not_slip_under_the_hand_of_someone_at_work(room, page):
    first = room.sees("hall")
    room.log_in(page, "operator")
    page.get_by_role("button", name="Shelve").click()
    second = room.sees("stairs", severity="SEVERITY_CRITICAL")
    expect(page.locator(".alarm")).to_have_count(2)
    expect(page.locator(".headline")).to_contain_text("Ticket hall")
    page.get_by_label("I have checked").check()
    submit(page, "Shelve")
    expect(page.locator(".headline")).to_contain_text("East stairs")
    assert [room.stored(each)["state"] for each in (first, second)] == ["shelved", "unacknowledged"]

    page.get_by_role("link", name="Handover").click()
    press(page, "Unshelve")
    expect(page.get_by_text("Nothing is shelved.")).to_be_visible()


def test_the_slower_of_two_operators_is_told_and_keeps_their_note(room, page):
    fall = room.sees(end_s=time.time())
    room.log_in(page, "operator")
    press(page, "Resolve")
    page.get_by_label("False alarm").check()
    fill_in(page.get_by_role("dialog"), Note="a coat")
    room.api.post(f"/incidents/{fall.id}/resolve", json={"outcome": "real"}).raise_for_status()
    press(page.get_by_role("dialog"), "Resolve")
    expect(page.get_by_role("dialog")).to_contain_text("has already resolved this as real")
    expect(page.get_by_role("dialog").get_by_label("Note")).to_have_value("a coat")


def test_a_lost_server_is_loud_and_its_return_brings_what_was_missed(room, page):
    page.add_init_script(COUNT_NOTES)
    fall = room.sees("hall")
    room.log_in(page, "operator")
    expect(cards(page)).to_have_count(1)
    room.stop()
    expect(page.get_by_text("The server is lost.")).to_be_visible()
    hear(page, FAULT_HZ)

    page.context.set_offline(True)
    room.start()
    room.api.post(f"/incidents/{fall.id}/resolve", json={"outcome": "real", "confirm": True})
    room.sees("stairs", severity="SEVERITY_CRITICAL", end_s=time.time())
    page.context.set_offline(False)
    expect(page.get_by_text("The server is lost.")).to_be_hidden()
    expect(cards(page)).to_have_count(1)
    expect(cards(page)).to_contain_text("East stairs")
    hear(page, CRITICAL_HZ)


def test_a_connection_that_goes_silent_counts_as_lost(room, page):
    page.route_web_socket("**/ws?*", lambda socket: None)
    room.log_in(page, "viewer")
    expect(page.get_by_text("The server is lost.")).to_be_visible()
    expect(page.get_by_text("Alarms cannot be shown")).to_be_visible()


def test_a_lapsed_login_is_loud_and_shows_nothing_until_the_next(room, page):
    page.add_init_script(COUNT_NOTES)
    room.sees()
    room.log_in(page, "operator")
    expect(cards(page)).to_have_count(1)
    room.api.patch("/users/operator", json={"password": "another long one"}).raise_for_status()
    expect(page.get_by_text("Your login has lapsed.")).to_be_visible()
    expect(page.get_by_text("Ticket hall")).to_have_count(0)
    hear(page, FAULT_HZ)

    type_login(page, "operator", "another long one")
    expect(cards(page)).to_have_count(1)
    press(page, "Account")
    fill_in(page, Current_password="another long one", New_password="a third long one")
    submit(page, "Change password")
    room.sees("stairs")
    expect(cards(page)).to_have_count(2)
    press(page, "Account")
    press(page, "Log out")
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
    expect(page.get_by_text("Your login has lapsed.")).to_be_hidden()


def test_blocked_sound_is_shown_and_the_waiting_alarm_sounds_once_it_is_allowed(room, page):
    # Playwright's own scripts count as a user's gesture, so Chromium never blocks sound by itself.
    blocked = "AudioContext = class extends AudioContext { constructor() { super().suspend() } }"
    page.add_init_script(COUNT_NOTES + blocked)
    room.sees()
    room.log_in(page, "viewer")
    page.reload()
    expect(cards(page)).to_have_count(1)
    expect(page.get_by_text("Sound is blocked.")).to_be_visible()
    press(page, "Turn sound on")
    expect(page.get_by_text("Sound is blocked.")).to_be_hidden()
    hear(page, WARNING_HZ)
