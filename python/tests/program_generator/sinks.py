"""The last step of a flow: the engine call or property that loads an asset."""

from dataclasses import dataclass
from enum import Enum, auto

from .template import Template


class AssetKind(Enum):
    SOUND = auto()
    IMAGE = auto()
    FRAME = auto()
    ANIMATION = auto()


@dataclass(frozen=True)
class Sink:
    kind: AssetKind
    template: Template
    targets_child: bool = False
    """Whether it sets a property of the child node `Icon`, and not of the script's own node."""


SOUND_SINKS = [
    Sink(AssetKind.SOUND, Template("pite.play($in)")),
    Sink(AssetKind.SOUND, Template("pite.play(volume=0.5, path=$in)")),
    Sink(AssetKind.SOUND, Template("~play($in)", "from pite import play as ~play")),
    Sink(AssetKind.SOUND, Template("$play = pite.play\n$play($in)")),
]

NODE_SINKS = [
    Sink(AssetKind.IMAGE, Template("self.texture = $in")),
    Sink(AssetKind.IMAGE, Template('self.get_node("Icon").texture = $in'), targets_child=True),
    Sink(AssetKind.IMAGE, Template('setattr(self, "texture", $in)')),
    Sink(AssetKind.FRAME, Template("self.frame = $in")),
    Sink(AssetKind.FRAME, Template("self.visible, self.frame = True, $in")),
    Sink(AssetKind.FRAME, Template('setattr(self, "frame", $in)')),
    Sink(AssetKind.FRAME, Template("~show(self, $in)", "def ~show(node, name):\n    node.frame = name")),
    Sink(AssetKind.FRAME, Template('self.get_node("Icon").frame = $in'), targets_child=True),
    Sink(AssetKind.FRAME, Template("self.$icon.frame = $in", members='$icon = pite.child("Icon")'), targets_child=True),
    Sink(AssetKind.ANIMATION, Template("self.play($in)")),
    Sink(AssetKind.ANIMATION, Template('self.get_node("Icon").animation = $in'), targets_child=True),
]
