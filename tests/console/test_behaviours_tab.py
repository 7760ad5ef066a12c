from playwright.sync_api import expect

from tests.console.room import press, submit


def row(page, name):
    return page.get_by_role("row").filter(has=page.get_by_text(name, exact=True))


def test_a_profile_is_chosen_and_one_camera_gets_a_switch_of_its_own(room, page):
    room.log_in(page, to="setup/behaviours")
    expect(row(page, "Running")).to_contain_text("Not watched")
    page.get_by_label("Profile").select_option("station")
    press(page, "Save")
    expect(row(page, "Running")).to_contain_text("Watched")

    page.goto(f"{room.desk.url}/#/setup/behaviours/stairs")
    expect(page.get_by_role("heading", name="Behaviours of stairs")).to_be_visible()
    press(page, "Edit Vehicle on walkway")
    page.get_by_label("Watch for it").select_option("on")
    page.get_by_label("Grade").select_option("critical")
    page.get_by_label("Classes").fill("scooter, golf cart,")
    submit(page, "Save")
    expect(row(page, "Vehicle on walkway")).to_contain_text("On, critical")
    switch = room.desk.site.camera("stairs").behaviours.vehicle_on_walkway
    assert switch.classes == ["scooter", "golf cart"]
    page.get_by_role("link", name="Behaviours").click()
    expect(row(page, "Vehicle on walkway")).to_contain_text("On 1 of 2 cameras")
