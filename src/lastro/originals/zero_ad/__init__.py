"""The engine adapter for 0 A.D., an open-source RTS, as an original to compare a remake with."""

from lastro.originals.zero_ad.engine import ZeroAd

__all__ = ["ZeroAd"]
