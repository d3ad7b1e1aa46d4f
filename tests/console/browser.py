"""A headless browser, driven by what a user sees: the text of buttons, links and labels."""
import os
import shutil
import subprocess
import time

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.ui import Select, WebDriverWait

from harness.daemon import environment

PATIENCE_SECONDS = 120
DOUBLE_CLICK_SECONDS = 0.5
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--disable-back-forward-cache", "--window-size=1280,1100"]

# The elements under the open dialog, or else in the page, that are shown and match.
FIND = """
const [selector, text] = arguments;
const root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
return [...root.querySelectorAll(selector)].filter((element) =>
    element.checkVisibility() && !element.matches(":disabled, [aria-busy] .listed *") &&
    (text === null || element.textContent.trim() === text));
"""

# geckodriver can choose only files, so this hands the page's folder input a folder from Firefox's
# own side. Firefox then lists the files and names their paths, as it does after its dialog.
GIVE_FOLDER = """
const script = `content.document.querySelector("input[webkitdirectory]")
    .mozSetDndFilesAndDirectories([new content.Directory(${JSON.stringify(arguments[0])})])`;
gBrowser.selectedBrowser.messageManager.loadFrameScript(
    "data:," + encodeURIComponent(script), false);
"""


def program(name):
    # Debian's script for Chromium would end in its place, and leave the browser running.
    path = shutil.which(name, path=f"/usr/lib/chromium:{os.environ['PATH']}")
    assert path, f"{name} is not on PATH; docs/console.md says what the tests need"
    return path


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium-headless-shell")  # far lighter than the browser
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    driver = webdriver.Chrome(service=ChromeService(program("chromedriver")), options=options)
    driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                           {"behavior": "allow", "downloadPath": str(downloads)})
    return driver


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    for flag in ("--headless", "--width=1280", "--height=1100"):
        options.add_argument(flag)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("dom.filesystem.pathcheck.disabled", True)  # for GIVE_FOLDER
    service = FirefoxService(program("geckodriver"), service_args=["--allow-system-access"],
                             log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Page:
    """The console of one daemon. Whatever looks for something waits until it is there."""

    def __init__(self, driver, daemon):
        self.driver = driver
        self.daemon = daemon
        self.api = daemon.api
        self.url = daemon.url
        self.visits = 0
        self.last_click = ({}, 0)

    def open(self, address=""):
        """Loads the page afresh, which a change of the fragment alone would not."""
        self.visits += 1
        self.driver.get(f"{self.url}/?visit={self.visits}#/{address}")

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def until(self, condition, wanted="the condition"):
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            shown = " ".join(self.script("return document.body.innerText").split())
            raise AssertionError(f"waited in vain for {wanted}; the page shows:\n{shown}") from None

    def all(self, selector, text=None):
        return self.script(FIND, selector, text)

    def find(self, selector, text=None):
        return self.until(lambda: self.all(selector, text), f"{selector} {text or ''}")[0]

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map((element) => element.textContent)", selector)

    def sees(self, selector, text):
        """Waits for an element whose text holds `text`."""
        self.until(lambda: any(text in shown for shown in self.texts(selector)), repr(text))

    def count(self, selector, number):
        self.until(lambda: len(self.texts(selector)) == number, f"{number} of {selector}")

    def settle(self):
        """Waits until the view is there, and no request of it is under way."""
        self.find("h1")
        self.count("[aria-busy], .working:not([hidden])", 0)

    def click(self, text, selector="button, a, summary"):
        self.until(lambda: self._click_once(self.find(selector, text)))

    def _click_once(self, element):
        """Waits if the page would take this for the second half of a double click."""
        box, (before, then) = element.rect, self.last_click
        if before and abs(box["x"] + box["width"] / 2 - before["x"] - before["width"] / 2) < 8:
            time.sleep(max(0, then + DOUBLE_CLICK_SECONDS - time.monotonic()))
        element.click()
        self.last_click = (box, time.monotonic())
        return True

    def click_twice(self, element, between):
        """At one place, whatever has come to lie there once `between` has returned."""
        pointer = webdriver.ActionChains(self.driver, duration=0)
        pointer.move_to_element(element).click().perform()
        between()
        pointer.click().perform()

    def tab(self, title):
        self.click(title, ".tabs a")
        self.sees(".tabs [aria-current]", title)

    def is_in_sight(self, selector):
        return self.script("const {top, bottom} = arguments[0].getBoundingClientRect();"
                           "return top >= -1 && bottom <= innerHeight + 1", self.find(selector))

    def warns_on_leaving(self):
        return self.script("return !dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def field(self, label):
        return self.find("label > span", label).find_element(By.XPATH, "following-sibling::*")

    def type(self, label, text):
        self.field(label).send_keys(Keys.CONTROL + "a" + Keys.NULL + Keys.DELETE + str(text))

    def paste(self, label, text):
        self.script("arguments[0].select();"
                    "document.execCommand('insertText', false, arguments[1])",
                    self.field(label), text)

    def value(self, label):
        return self.field(label).get_property("value")

    def select(self, label, option):
        """By keyboard, since the driver's click on an option fires no input event."""
        self.field(label).send_keys(option)
        assert Select(self.field(label)).first_selected_option.text.startswith(option)

    def choose(self, *paths, within="main"):
        """Picks files, or one folder."""
        kind = "[webkitdirectory]" if paths[0].is_dir() else ""
        chooser = self.find(f"{within} .dropzone").find_element(By.CSS_SELECTOR, f"input{kind}")
        if kind and self.driver.name == "firefox":
            with self.driver.context("chrome"):
                self.script(GIVE_FOLDER, str(paths[0]))
        else:
            chooser.send_keys("\n".join(map(str, paths)))

    def drop(self, *paths, within="main"):
        """Drags files or folders from the desktop onto the drop zone."""
        box = self.script("arguments[0].scrollIntoView({block: 'center'});"
                          "return arguments[0].getBoundingClientRect()",
                          self.find(f"{within} .dropzone"))
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for stage in ("dragEnter", "dragOver", "drop"):
            self.driver.execute_cdp_cmd("Input.dispatchDragEvent", {
                "type": stage, "x": box["x"] + 20, "y": box["y"] + 20, "data": data})

    def drag(self, selector, start, end):
        """Between two points given as shares of an element's width and height."""
        element = self.find(selector)
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        width, height = element.size["width"], element.size["height"]
        first, last = [((x - 0.5) * width, (y - 0.5) * height) for x, y in (start, end)]
        (webdriver.ActionChains(self.driver, duration=0)
         .move_to_element_with_offset(element, *first).click_and_hold()
         .move_to_element_with_offset(element, *last).release().perform())

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.script("return document.activeElement.textContent")

    def curl(self, within="main"):
        return self.texts(f"{within} .command pre")[0]

    def logged(self):
        """The browser's warnings and errors since this was last called."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def downloaded(self, name):
        file = self.driver.downloads / name
        content = self.until(lambda: file.exists() and file.read_bytes(), name)
        file.unlink()
        return content

    def was_refused(self, *statuses):
        """Chromium logs each refused request. Insists on these, and on nothing else."""
        messages = self.logged()
        assert len(messages) == len(statuses), messages
        for status, message in zip(statuses, messages):
            assert f"responded with a status of {status}" in message


def shell(command, folder, **variables):
    """Runs a command as a user who pastes it does, and returns its output."""
    return subprocess.run(["sh", "-c", command], cwd=folder, env=environment(variables),
                          check=True, capture_output=True, timeout=PATIENCE_SECONDS).stdout
