"""Everyday English about homes. A comma separates concepts, and a slash the names of one concept."""


def _groups(text: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(" ".join(name.split()) for name in group.split("/")) for group in text.split(","))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


THINGS = _groups("""
    sofa/couch/settee/loveseat/sectional, armchair/easy chair/lounge chair/recliner, chair/seat,
    stool/barstool, office chair/desk chair/swivel chair, bench, ottoman/footstool/pouf/pouffe,
    bean bag/beanbag, table, coffee table, dining table/dinner table, side table/end table,
    console table/hall table, desk, nightstand/night stand/bedside table/night table/bedside cabinet, bed,
    crib/cot, headboard, wardrobe/closet/armoire, dresser/chest of drawers/bureau, drawer, cabinet/cupboard,
    sideboard/buffet/credenza,
    tv stand/tv cabinet/television cabinet/television stand/tv unit/media console/entertainment center,
    bookshelf/bookcase/book shelf, shelf/shelving/shelving unit, shoe rack/shoe shelf,
    coat rack/coat stand/hat stand, hook, towel rack/towel rail/towel bar/towel holder,
    counter/countertop/worktop, island, vanity, workbench/work bench,
    refrigerator/fridge/fridge freezer/refrigerator freezer, freezer,
    stove/cooker/cooktop/stovetop/hob/range, oven, microwave/microwave oven,
    range hood/extractor hood/cooker hood/exhaust hood/hood, dishwasher, toaster, kettle/teakettle, blender,
    coffee maker/coffee machine/espresso machine, washing machine/washer, dryer/tumble dryer, iron,
    ironing board, drying rack/clothes horse, vacuum cleaner/vacuum/hoover, broom, mop, bucket/pail,
    sink/basin/washbasin, faucet/tap, toilet, toilet paper/toilet roll, bathtub/tub/bath/bath tub, shower,
    shower curtain, showerhead/shower head, towel, soap, mirror,
    tv/television/tv set/television set/telly/flat screen, monitor/computer monitor/computer screen,
    computer/pc/desktop, laptop, keyboard, printer, speaker/loudspeaker, phone/telephone,
    remote/remote control, radio, lamp/light/light fixture, floor lamp/standing lamp,
    table lamp/desk lamp/bedside lamp, chandelier/pendant/pendant light/ceiling light/ceiling lamp, candle,
    light switch/switch, outlet/socket, thermostat, fan, air conditioner/air conditioning/ac/aircon,
    radiator/heater, fireplace/hearth, mantel/mantelpiece,
    picture/painting/artwork/art/photo/photograph/poster/print/portrait/picture frame/photo frame, clock,
    plant/houseplant/potted plant/pot plant, flower/bouquet, vase/vase of flowers/flower vase,
    statue/sculpture/figurine, rug/carpet, mat/doormat, yoga mat/exercise mat, curtain/drape,
    blinds/shutter, pillow/cushion, blanket/throw/duvet/quilt/comforter/bedspread, tablecloth, window,
    windowsill/window sill/sill, door, front door/entrance door, handle/knob/doorknob,
    railing/banister/handrail,
    trash can/bin/garbage can/dustbin/wastebasket/waste basket/trash bin/rubbish bin/waste bin/trashcan,
    basket, laundry basket/hamper, box/carton/crate/cardboard box, toolbox/tool box, bag/backpack/handbag,
    suitcase/luggage, book, magazine/newspaper, bottle, cup/mug, bowl, plate/dish, pot/saucepan,
    pan/frying pan/skillet, jar, knife, cutting board/chopping board, fruit, apple, banana,
    shoe/sneaker/boot, coat/jacket, lab coat, hat/cap, clothes/clothing, umbrella, toy,
    teddy bear/stuffed animal/teddy, piano, guitar, drum, whiteboard, globe, treadmill/running machine,
    exercise bike/stationary bike, bicycle/bike, barbell, dumbbell, weights,
    weight bench/workout bench/exercise bench, ball, pool table/billiard table,
    foosball table/foosball/table football, ping pong table/ping pong/table tennis table/table tennis,
    punching bag/punch bag/punchbag, exercise ball/gym ball/yoga ball, dumbbell rack/weight rack,
    filing cabinet/file cabinet, tool chest/tool cabinet, pegboard, tire/tyre, umbrella stand,
    ceiling fan, alarm clock, fruit bowl/bowl of fruit, knife block, soap dispenser, detergent,
    bath mat/bathmat, dartboard, ladder/stepladder, car, grill/barbecue, fire extinguisher,
    smoke detector/smoke alarm
""")
KINDS_OF = {
    "chair": ("armchair", "stool"),
    "shelf": ("bookshelf", "shoe rack"),
    "cabinet": ("wardrobe", "dresser", "sideboard", "tv stand", "nightstand", "vanity"),
    "table": ("desk", "nightstand", "workbench"),
    "side table": ("nightstand",),
    "lamp": ("chandelier",),
    "computer": ("laptop", "monitor"),
    "weights": ("barbell", "dumbbell"),
    "stove": ("oven",),
    "rug": ("mat",),
    "plant": ("flower",),
    "fruit": ("apple", "banana", "fruit bowl"),
    "dumbbell": ("dumbbell rack",),
    "soap": ("soap dispenser",),
    "knife": ("knife block",),
    "flower": ("vase",),
    "bottle": ("detergent", "soap dispenser"),
    "counter": ("island",),
    "curtain": ("blinds",),
}
"""Beside these, a name is a kind of its last word: a coffee table is a table."""

SURFACES = _groups("floor/ground/flooring, wall, ceiling")
COLOURS = _groups("""
    white, black, gray/grey/grayish/greyish, silver, charcoal,
    brown/brownish/chocolate/chestnut/mahogany/bronze, beige/taupe/khaki/sand, tan, cream/ivory/off white,
    red/scarlet/reddish, burgundy/maroon/crimson, pink/rose/magenta/salmon, orange/amber/coral/rust,
    yellow/yellowish/mustard, gold/golden, green/greenish/lime/mint/sage/emerald, olive,
    teal/turquoise/cyan/aqua, blue/bluish/blueish, navy/navy blue/indigo, purple/violet/lavender/lilac
""")
NEAR_SHADES = _groups("""
    white/cream, cream/beige, beige/tan, tan/brown, gray/silver, gray/charcoal, charcoal/black,
    red/burgundy, yellow/gold, green/olive, green/teal, blue/teal, blue/navy
""")
SHADES = _groups("dark/deep, pale/bright")
MATERIALS = _groups("""
    wood/wooden/timber/hardwood/oak/pine/walnut/parquet,
    metal/metallic/steel/stainless steel/chrome/aluminum/brass, glass, plastic, leather,
    fabric/cloth/textile/upholstery/upholstered/cotton/linen/velvet/wool, stone, marble, granite,
    ceramic/porcelain, tile/tiled, brick, concrete/cement, wicker/rattan, paper/cardboard
""")
PARTICULAR_MATERIALS = _words("oak pine walnut steel aluminum brass cotton linen velvet wool")
"""Each is its group's material, and none is another of them."""
SHAPES = _groups("round/circular/circle, oval, square, rectangular/rectangle/oblong, triangular/triangle")
STATES = _groups("""
    open/opened/ajar/drawn back/pulled back/drawn open, closed/shut/close/drawn,
    on/lit/running/glowing/burning, off/unlit, made/tidy/neat, unmade/mess/messy/untidy/cluttered/rumpled,
    full/filled, empty, clean, dirty, locked, unlocked
""")
"""In pairs of opposites."""
RELATIONS = _groups("""
    next to/beside/by/near/nearby/close to/adjacent to/alongside/against/at/between/around,
    upon/on top of/atop, in/inside/within/into, above/over, under/below/beneath/underneath, behind,
    in front of/facing/opposite/across from, left of/to the left/on the left/left side,
    right of/to the right/on the right/right side
""")

YES = _words("yes yeah yep yup correct true indeed affirmative")
NO = _words("no nope nah false incorrect negative")
NEGATIONS = _words("no not never neither nor without nothing nowhere")
AUXILIARIES = _words("is are was were am do does did have has had can could will would should")
DETERMINERS = _words("a an the my your our its their his her this that these those some any each either both")
FILLER = (
    AUXILIARIES
    | DETERMINERS
    | _words("""
        i you we it they he she me us them there here what which where who how when why be been being to of
        for from as if so then than too very quite just only also still already currently now all about up
        down out may might must maybe perhaps probably possibly likely think believe guess see seen seem
        seems appear appears look looks like visible shown shows show image images video
        view scene based answer located
        situated placed positioned mounted sitting sits standing stands lying lies hanging hangs hang hung
        resting found find kept keep put place leave left use used using turn turned switched go get try
        make made take please sure well yes color colour colors colours colored coloured hue shade shades
        tone tones painted finish material shape shaped kind type sort piece set various several many few
        large small big little tall short nice normal ordinary usual typical common something somewhere
        anything anywhere everything thing things object objects item items stuff furniture appliance device
        equipment decoration house home room rooms area part spot side stack roll depends pattern patterned
        design style adorn adorns adorned display displays displayed feature features featuring exhibit
        exhibits boasts composed comprised constructed could other another else
    """)
)
"""Words that answer nothing by themselves."""
