"""A random node for each name and seed."""

import recipes_images
import recipes_products
import recipes_quantized
import recipes_tensors
from drafts import RECIPES, Chance

MODULES = (recipes_images, recipes_products, recipes_quantized, recipes_tensors)
NAMES = sorted(RECIPES)


def random_node(name, seed):
    return RECIPES[name](Chance(f"{name} {seed}"), name)
