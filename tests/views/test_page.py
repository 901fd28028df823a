"""The HTML report, used in Chromium with real keys and clicks. It opens only local files."""

import re
import shutil
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from support import HOSTILE, hostile_model, slides

import contexttree as ct
from contexttree.data.words import show_probability
from contexttree.reading.words import parse_past

CHROMIUM = shutil.which("chromium")
STEPS = ["Confirm the receipt of the whole application", "Check it", "Send a reminder, by post", "Stop"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")


class Reader:
    def __init__(self, tab, folder):
        self.tab, self.folder, self.press, self.opened = tab, folder, tab.keyboard.press, 0

    def open(self, html, width=1280):
        self.opened += 1
        path = self.folder / f"{self.opened}.html"
        path.write_text(html, "utf-8")
        self.tab.set_viewport_size({"width": width, "height": 844})
        self.tab.goto(path.as_uri())

    def address(self):
        """As the page knows it: the browser, and so a reload, may not have heard of the last change yet."""
        return self.tab.evaluate("location.href")

    def follow(self, link):
        self.tab.goto("about:blank")
        self.tab.goto(link)

    def texts(self, selector):
        return self.tab.evaluate("s => [...document.querySelectorAll(s)].map(e => e.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def rows(self):
        return self.texts("#list .name .word")

    def type(self, text):
        self.tab.focus("#search")
        self.press("Control+A")
        self.tab.keyboard.type(text)

    def paste(self, text):
        self.tab.evaluate("document.getElementById('search').select()")
        self.tab.keyboard.insert_text(text)

    def click(self, name):
        self.tab.get_by_role("button", name=name).click()


@pytest.fixture(scope="module")
def shared_reader(tmp_path_factory):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        tab = browser.new_page()
        tab.set_default_timeout(20_000)
        faults = []
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        yield Reader(tab, tmp_path_factory.mktemp("reports")), faults
        browser.close()


@pytest.fixture
def reader(shared_reader):
    """Whatever a test does, the page raises nothing and asks for nothing but itself."""
    reader, faults = shared_reader
    faults.clear()
    yield reader
    assert not faults


@pytest.fixture(scope="module")
def x():
    return slides().sample(20_000, rng=0)


@pytest.fixture(scope="module")
def phage():
    return ct.fit(ct.read(ct.example()))


def cases():
    orders = [0, 1, 2, 1, 3], [0, 2, 1, 1, 2, 3], [1, 3], [0, 1, 1, 3]
    return ct.Sequences([[STEPS[step] for step in order] for order in orders] * 60, ends=True)


def test_the_first_screen_says_what_was_found(reader, phage):
    reader.open(ct.to_html(phage, title="Phage lambda"), 390)
    assert reader.tab.title() == reader.text("h1") == "Phage lambda"
    assert "48,502 symbols" in reader.text("#data")
    finding = reader.text("#finding")
    mean = sum(len(w) * phage.counts[w].sum() for w in phage.contexts) / phage.n
    assert f"at most the 3 symbols before it, and on {mean:.1f} on average" in finding
    assert f"to {-phage.log_likelihood / phage.n / np.log(2):.3f} bits a symbol" in finding
    assert "in TG, T came first and G came last" in reader.text("#direction")
    assert reader.tab.locator("#search").bounding_box()["y"] < 600
    assert "ε is the empty past" in reader.text("#panel")


def test_the_panel_agrees_with_the_library(reader, x):
    model = ct.fit(x)
    for data in None, x:
        reader.open(ct.to_html(model, data))
        for context in "00", "10":
            reader.tab.locator("#list .row", has=reader.tab.get_by_text(context, exact=True)).click()
            told = model.explain(context, data)
            assert told.reason.startswith(reader.text(".verdict, .further"))
            assert (told.further is not None) == bool(reader.texts(".further"))
            assert reader.text(".effect") in str(told)
            margins = [] if told.margin is None else [f"{told.margin:.2f}".replace("-", "−")]
            assert reader.texts(".ledger td")[-1:] == margins
        assert reader.texts(".law th")[1:] == [
            "observed frequency",
            "confidence interval",
            "smoothed prediction",
        ]
        interval = "{:.3f} to {:.3f}".format(*model.intervals()["10"][0])
        assert reader.texts(".law td")[1:3] == [f"{model.distribution('10')[0]:.3f}", interval]
    reader.open(ct.to_html(model := ct.fit(x, ct.Context())))
    assert f"{model.explain().statistic:,.3f}" in reader.texts("#panel td")
    assert "statistic, in nats" in reader.texts("#panel th")


def test_everything_works_by_keyboard(reader, x):
    reader.open(ct.to_html(ct.fit(x)))
    focused = "document.activeElement.id || document.activeElement.textContent"
    outline = "getComputedStyle(document.activeElement).outline"
    for _ in range(3):
        reader.press("Tab")
    assert reader.tab.evaluate(focused) == "search"
    reader.tab.keyboard.type("110100")
    assert "falls in the context 100. The 3 earlier symbols do not matter" in reader.text("#answer")
    stops = []
    for _ in range(6):
        reader.press("Tab")
        stops.append(reader.tab.evaluate(focused))
        assert "solid 3px" in reader.tab.evaluate(outline)
    assert stops[:5] == ["100", "Tree", "Commonest", "Deepest", "Most informative"]
    assert reader.rows() == ["ε", "0", "00", "000", "100", "10", "1"]
    for key, context in [("ArrowUp", "000"), ("ArrowLeft", "00"), ("ArrowLeft", "00"), ("ArrowDown", "10")]:
        reader.press(key)
        assert reader.text("h2") == reader.text("#list .row:focus .name .word") == context
    assert reader.rows() == ["ε", "0", "00", "10", "1"]
    for key in "Home", "Enter":
        reader.press(key)
    assert reader.rows() == ["ε"]
    for key in "ArrowRight", "End":
        reader.press(key)
    assert reader.text("h2") == "1"
    assert reader.tab.evaluate("document.activeElement.getBoundingClientRect().bottom <= innerHeight")
    reader.press("Tab")
    assert reader.tab.evaluate(focused) == "back"


def test_rankings_links_and_the_way_back(reader, phage):
    reader.open(ct.to_html(phage))
    counts = {"".join(w): phage.counts[w] for w in phage.contexts}
    overall = phage.counts[()] / phage.n
    saved = {w: n @ np.log2(n / n.sum() / overall) for w, n in counts.items()}
    reader.click("Commonest")
    assert reader.rows() == sorted(counts, key=lambda w: -counts[w].sum())
    reader.click("Most informative")
    assert reader.rows() == sorted(saved, key=lambda w: -saved[w])
    assert reader.texts("#list .figure")[0] == f"{max(saved.values()):.1f}"
    reader.click("Deepest")
    reader.tab.locator("#list .row").first.click()
    reader.tab.click("#link")
    reader.tab.get_by_text("Copied.").wait_for()
    link = reader.address()
    reader.tab.locator("#panel a").first.click()
    assert reader.text("h2") == "AT"
    reader.click("Back")
    reader.tab.wait_for_url(link)
    assert reader.text("h2") == "GAT"
    reader.follow(link)
    assert reader.text("h2") == reader.text("[aria-selected=true] .name .word") == "GAT"
    reader.tab.goto(link.replace("G,A,T", "G,G,A,T"))
    reader.tab.get_by_text("not in this report").wait_for()
    assert not reader.texts("h2")


def searches(tmp_path):
    rng = np.random.default_rng(0)
    (tmp_path / "a.txt").write_text("The cat's hat, the rat's mat? Then the cat sat. " * 40)
    (tmp_path / "b.txt").write_text("\n".join(map(str, np.sin(np.arange(2000)) + rng.normal(0, 0.1, 2000))))
    genome, short = ct.read(ct.example()), ["".join(w) for n in (1, 2, 3) for w in product("ab", repeat=n)]
    yield (
        ct.fit(genome),
        ["T", "at", "cgau", "G,A,T", "G A T ", "G>A>T", "GNAT", "G-T", "^AT", "?T", "GAX!", "AT^"],
    )
    yield (
        ct.fit(ct.read(tmp_path / "a.txt")),
        ["the cat's", "hat,", "mat?", "t", "at ", "the␣", "cat’s", "sat'"],
    )
    yield ct.fit(ct.read(tmp_path / "a.txt", symbols="bytes")), ["the cat", "at", "é"]
    yield (
        ct.fit(ct.read(tmp_path / "a.txt", symbols="words", fold_case=True, vocabulary=5)),
        ["THE cat", "a dog"],
    )
    yield ct.fit(ct.read(tmp_path / "b.txt", bins=3)), ["0.9, -0.2", "-1 1", "1 NA 1", "high"]
    log = [f"{STEPS[0]}, Check it", "Check it -> Check it", STEPS[2], f'Check it, "{STEPS[2]}"', "Check it,"]
    yield ct.fit(cases()), [*log, "Stop;Check it", "(Check it,2)", "check it", "Check it, <end>", "Check"]
    yield ct.fit(genome, period=3), ["G", "GA", "GAT", "CGAT", "NGAT", "?AT"]
    yield ct.fit(genome, ct.Sparse(), max_depth=3), ["T", "GAT", "CCG", "TGC"]
    yield ct.fit(ct.Sequences(["aab" * 99], responses=["xyy" * 99])), [*short, "x"]


def test_search_gives_what_predict_gives_or_refuses(reader, tmp_path):
    for model, pasts in searches(tmp_path):
        reader.open(ct.to_html(model))
        for past in pasts:
            reader.paste(past)
            try:
                expected = model.smoothed().distribution(parse_past(past, model))
            except ct.DataError:
                assert reader.texts("#answer .warning") and not reader.texts("h2"), past
                continue
            assert reader.texts(".found"), past
            shown = [float(p) for p in reader.texts(".law td:last-child")]
            if len(expected) > 8:  # only the symbols that were seen have rows
                seen = model.distribution(past)
                expected = expected[np.argsort(-seen, kind="stable")[: np.count_nonzero(seen)]]
            assert shown == pytest.approx([float(show_probability(p)) for p in expected], rel=1e-6), past


def test_a_typo_shows_no_context_and_offers_the_symbol(reader):
    reader.open(ct.to_html(ct.fit(cases())))
    reader.type("Check it, remind")
    assert "“remind” is not among the symbols" in reader.text("#answer")
    assert not reader.texts("h2, [aria-selected=true], .law")
    reader.type("Check it > remind")
    for key in "Tab", "Enter":
        reader.press(key)
    assert f"Read as 2 symbols: Check it → {STEPS[2]}" in reader.text("#answer")
    assert reader.text("h2").endswith(STEPS[2])


CUT = """() => [...document.querySelectorAll("body *")].filter((element) => {
    const box = element.getBoundingClientRect();
    const spills = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
    return !element.matches("input") && (spills || box.right > innerWidth || box.left < 0);
}).map((element) => element.outerHTML.slice(0, 80))"""

COLOURS = """() => [...document.querySelectorAll("body *:not(script)")].filter((element) => {
    return element.checkVisibility() && [...element.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
}).map((element) => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor].join();
})"""


def contrast(colours):
    """WCAG's ratio."""
    shares = np.reshape([int(part) / 255 for part in re.findall(r"\d+", colours)], (2, 3))
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (390, "dark"), (900, "light")])
def test_nothing_is_cut_off_and_all_text_has_contrast(reader, width, scheme):
    name = "x" * 150
    reader.tab.emulate_media(color_scheme=scheme)
    for model, past in (ct.fit(cases()), "Check it, Check it"), (ct.fit([name, name, "b"] * 5000), name):
        reader.open(ct.to_html(model, title=name), width)
        reader.tab.click("summary")
        for text in past, "x":
            reader.paste(text)
            assert not reader.tab.evaluate(CUT)
            assert min(map(contrast, set(reader.tab.evaluate(COLOURS)))) >= 4.5
    reader.paste(name)
    assert reader.text("h2").endswith(name)


def test_users_text_stays_text(reader):
    reader.open(ct.to_html(hostile_model(), title="</title><b>{rest}$script"))
    assert set(HOSTILE.values()) <= set(reader.rows())
    assert (reader.tab.evaluate("document.scripts.length"), reader.text("h1")) == (
        2,
        "</title><b>{rest}$script",
    )
    reader.type("</script>")
    reader.press("Enter")
    reader.follow(reader.address())
    assert reader.text("h2") == "</script>"


def test_a_page_says_what_it_does_not_hold(reader):
    reader.open(ct.to_html(source := ct.random_source(300, 300, rng=0), limit=41))
    assert "holds 41 of the tree's 301 nodes" in reader.text("#status")
    reader.tab.click(".more")
    assert (len(reader.rows()), reader.texts(".more")) == (41, ["260 more are not in this page"])
    reader.paste(str(source.alphabet[-1]))
    assert "which this page does not hold" in reader.text("#answer")


def test_a_deep_tree_keeps_its_list_short_and_its_rows_in_place(reader):
    model = ct.fit(("a" * 199 + "b") * 60, ct.BIC(0.05))
    reader.open(ct.to_html(model))
    reader.click("Deepest")
    assert len(re.sub("[^ab]", "", reader.text("h2"))) == model.depth == 199
    assert "139 more" in reader.rows()[0]
    reader.click("Tree")
    assert len(reader.rows()) < 40 and "189 shorter contexts above" in reader.text(".more")
    first = reader.tab.query_selector("#list .row")
    reader.tab.locator("[aria-selected=false]").last.click()
    assert first.evaluate("row => row.isConnected")


def test_clusters(reader):
    found = ct.cluster(["ab" * n for n in range(20, 26)] + ["aabb" * n for n in range(10, 14)], 2, rng=0)
    reader.open(ct.to_html(found))
    assert "2 clusters" in reader.text("#finding")
    assert f"{found.proportions[1]:.1%} of the sequences" in reader.texts("#parts label")[1]
    reader.tab.get_by_role("radio").first.focus()
    reader.press("ArrowDown")
    reader.type("baa")
    reader.press("Enter")
    reader.follow(reader.address())
    assert reader.text("h2") == "Cluster 1: aa"
    with pytest.raises(ct.ModelError, match="takes no data"):
        ct.to_html(found, "abab")


def test_covariates(reader):
    model = ct.fit(
        ct.Sequences(["aab", "abb"] * 90, covariates={"sex": ["f", "m"] * 90}), max_depth=0, lags=0
    )
    reader.open(ct.to_html(model), 320)
    assert "(sex) change the probabilities in 1 context" in reader.text("#finding")
    reader.click("With covariates")
    assert reader.texts(".slopes td")[:2] == ["sex=m on b", "4.00"]
    assert "smoothed" not in reader.text("#panel") and not reader.tab.evaluate(CUT)


def test_the_command_names_the_page_and_takes_every_kind(reader, phage, tmp_path):
    periodic = ct.fit("abb" * 100, period=3)
    clusters = ct.cluster(["ab" * 30, "aabb" * 15], 2, rng=0)
    for model, options, title, trees in [
        (phage, ["--data", str(ct.example())], "lambda.fa.gz", 1),
        (periodic, ["--title", "Waltz"], "Waltz", 3),
        (clusters, [], "model.json", 2),
    ]:
        ct.save(model, tmp_path / "model.json")
        show = ["show", tmp_path / "model.json", *options, "-o", tmp_path / "report.html"]
        subprocess.run([sys.executable, "-m", "contexttree", *show], check=True)
        reader.open((tmp_path / "report.html").read_text("utf-8"))
        assert (reader.text("h1"), len(reader.texts("#parts label"))) == (title, trees)


def test_an_offered_symbol_that_holds_a_comma_is_quoted(reader):
    reader.open(ct.to_html(ct.fit(cases())))
    assert "double quotes" in reader.text("#hint")
    for typed in f"Check it,{STEPS[2]}", "Check it, remind":
        reader.paste(typed)
        reader.tab.locator("#answer button", has_text=STEPS[2]).click()
        assert f"Read as 2 symbols: Check it → {STEPS[2]}" in reader.text("#answer")
    reader.paste("Check it,")
    assert "Read as 1 symbol: Check it → ?" in reader.text("#answer")


def test_the_held_out_loss_comes_first(reader, x):
    model = ct.fit(x, ct.CrossValidated())
    reader.open(ct.to_html(model))
    assert re.search(rf"held-out data .* {model.held_out:.3f} bits .* training", reader.text("#finding"))


def test_only_a_large_tree_hides_siblings(reader):
    for k, shown in (20, 20), (50, 8):
        reader.open(
            ct.to_html(
                ct.fit([f"w{i}" for i in range(k)] * 9, ct.Markov(1), max_depth=1, boundary="condition")
            )
        )
        assert len(reader.rows()) == 1 + shown
    reader.tab.get_by_text("Show more").click()
    assert len(reader.rows()) == 51
