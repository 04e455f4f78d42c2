import pite
from tide import bus, session
from tide.gear import Rod, iterate_stock
from tide.mixer import play_interface, speak
from tide.resources import get_image, get_sheet

REFIT_COST = 25
KEEPERS = {"odd": "marit", "even": "osric"}


class Market(pite.Node2D):
    def _ready(self):
        self.stock = list(iterate_stock())
        self.cursor_index = 0
        self.keeper = self.get_node("Keeper")
        bus.subscribe("phase", self.change_shift)

    def change_shift(self, **_):
        self.keeper.atlas = get_sheet(KEEPERS["odd" if session.day % 2 else "even"])
        self.keeper.frame = "neutral"

    def _process(self, delta):
        if pite.pressed.down:
            self.move_cursor()
        elif pite.pressed.enter:
            self.buy_item(self.stock[self.cursor_index])
        elif pite.pressed.r and session.try_spend(REFIT_COST):
            bus.publish("refit")

    def move_cursor(self):
        self.cursor_index = (self.cursor_index + 1) % len(self.stock)
        item = self.stock[self.cursor_index]
        self.get_node("Shelf/Item").texture = item.get_icon()
        self.get_node("Shelf").texture = get_image("panels", "shelf" if item.cost <= session.coins else "shelf_dim")
        play_interface("tick")

    def buy_item(self, item):
        is_paid = session.try_spend(item.cost)
        expression, sound, line = ("pleased", "till", "thanks") if is_paid else ("frown", "buzz", "too_poor")
        self.keeper.frame = expression
        play_interface(sound)
        speak(line)
        if is_paid and isinstance(item, Rod):
            session.rod = item
