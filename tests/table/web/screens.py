"""What every screen must pass, at the sizes of small phones: it fits, and it can be read."""

from pathlib import Path

SIZES = ((844, 340), (375, 553), (360, 640))
AXE = Path(__file__).parents[3] / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
UNREADABLE = """() => {
    const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
    const texts = document.createTreeWalker(top, NodeFilter.SHOW_TEXT), faults = [];
    while (texts.nextNode()) {
        const { parentElement: element, textContent: text } = texts.currentNode;
        const isRead = element.checkVisibility() && !element.closest(".unseen, .fan");
        if (!text.trim() || !isRead) continue;
        const scale = element.getScreenCTM?.() ?? { a: 1, b: 0 };
        const size = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(scale.a, scale.b);
        const { left, right } = element.getBoundingClientRect();
        if (size < 11.99) faults.push(`small: ${text}`);
        if (left < -1 || right > innerWidth + 1) faults.push(`off the side: ${text}`);
        if (/jjdd|[a-z]_[a-z]|=/.test(text)) faults.push(`code: ${text}`);
    }
    const body = top.querySelector(".body");
    return body && body.scrollWidth > body.clientWidth ? [...faults, "scrolls sideways"] : faults;
}"""
# The cards held, the four bids and the scores, apart from any that are off the screen or covered.
IN_VIEW = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)]
        .filter((element) => element.checkVisibility());
    const covers = all(".card, #pad, #tools, #side, #toasts p, .corner, dialog");
    const isClear = (element) => {
        const a = element.getBoundingClientRect();
        const overlaps = (b) =>
            Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
        const isInside = a.x >= 0 && a.y >= 0 && a.right <= innerWidth && a.bottom <= innerHeight;
        const others = covers.filter((cover) => cover !== element);
        return isInside && !others.some((cover) => overlaps(cover.getBoundingClientRect()));
    };
    return ["#hand .card", ".standing", ".score strong, .meter b"]
        .map((s) => all(s).filter(isClear).length);
}"""
