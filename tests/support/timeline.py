"""Drives the page's Timeline view."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

ROW_HEIGHT, LANE_PADDING = 18, 2


def middle(event):
    return event["start_us"] + event["duration_us"] / 2


class Timeline:
    """The Timeline as a user handles it. Events are pixels, so the server says where they must be."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.board = page.locator(".board")
        self.canvas = self.board.locator("canvas")
        self.pinned = page.get_by_role("list", name="Pinned lanes")
        self.drawer = page.get_by_role("region", name="Selection")
        self.tip = page.get_by_role("tooltip")

    def settle(self):
        """Until some frames pass with nothing asked, since scrolling and resizing are told a frame late."""
        expect(self.canvas).to_be_visible()
        self.page.evaluate("""async () => {
            const isBusy = () => document.querySelector("[aria-busy=true], .waiting");
            for (let calm = 0; calm < 3; calm = isBusy() ? 0 : calm + 1)
                await new Promise(requestAnimationFrame);
        }""")
        return self

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()
        self.settle()

    def type(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.type("Enter")

    def switch_clocks(self):
        before = "align" in self.place()
        self.page.get_by_label("Align Clocks").click()
        self.page.wait_for_url(lambda url: ("align=0" in url) != before)
        self.settle()

    def place(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    def period(self):
        return tuple(map(float, self.board.get_attribute("data-period").split(",")))

    def length(self):
        start, end = self.period()
        return end - start

    def lanes(self, rank, kind=None):
        lanes = self.server.ask("timeline/lanes", rank=rank)["lanes"]
        return [lane for lane in lanes if kind in (None, lane["kind"])]

    def track(self, key):
        """The pinned one, if it is pinned."""
        return self.board.locator(f"[data-track='{key}']").first

    def tracks(self, kind):
        keys = "tracks => tracks.map(track => track.dataset.track)"
        return self.board.locator(f".pane:not(.pinned) .track.{kind}").evaluate_all(keys)

    def pins(self):
        return self.pinned.locator(".track.lane").evaluate_all(
            "tracks => tracks.map(track => track.dataset.track)"
        )

    def point(self, lane, time_us, row=0):
        box, (start, end) = self.canvas.bounding_box(), self.period()
        y = self.track(lane).bounding_box()["y"] + LANE_PADDING + (row + 0.5) * ROW_HEIGHT
        return box["x"] + (time_us - start) / (end - start) * box["width"], y

    def point_of(self, event):
        return self.point(event["lane"], middle(event), event["row"])

    def colour(self, x, y):
        read = """(canvas, [x, y]) => {
            const origin = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(x - origin.x, y - origin.y, 1, 1).data];
        }"""
        return tuple(self.canvas.evaluate(read, [x, y]))

    def count_of(self, variable, key):
        """How many of a track's pixels have the colour of a variable of the style sheet."""
        count = """(canvas, [variable, box]) => {
            const colour = getComputedStyle(canvas).getPropertyValue(variable);
            const wanted = colour.match(/\\w\\w/g).map(hex => parseInt(hex, 16));
            const top = box.y - canvas.getBoundingClientRect().y;
            const { data } = canvas.getContext("2d").getImageData(0, top, canvas.width, box.height);
            let found = 0;
            for (let i = 0; i < data.length; i += 4)
                found += data[i + 3] > 128 && wanted.every((value, k) => Math.abs(data[i + k] - value) < 4);
            return found;
        }"""
        return self.canvas.evaluate(count, [variable, self.track(key).bounding_box()])

    def click(self, x, y):
        self.page.mouse.click(x, y)
        self.settle()

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.settle()

    def facts(self):
        terms, values = (self.drawer.locator(part).all_text_contents() for part in ("dt", "dd"))
        return dict(zip(terms, values, strict=True))

    def selected(self):
        """The name and the start that the details give."""
        start_ms = self.facts()["Start"].removesuffix(" ms").replace(",", "")
        return self.drawer.locator("h2").text_content(), round(float(start_ms) * 1000, 3)
