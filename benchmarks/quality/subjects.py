"""What the photos show, model-labelled from contact sheets, since COCO's categories cover only 62 of them.

A number is a photo's place in the `test` split followed by the `validation` split. Those before the bar show the
subject plainly. Those after it show enough of it, or of something like it, to be no fair distractor.
"""

PHOTO_COUNT = 364
GHOSTLY = {362}
"""COCO outlines a person who can hardly be seen."""
LOST_IN_CROPPING = {"kite"}
"""A frame around the figure leaves the subject out."""
_OF_FIGURES = {
    "tennis": "23 35 76 107 162 163 211 219 228 242 142 320 20 41 | 16 40 133 135 222 256 277 322 326 352 198 48",
    "skiing": "4 113 144 160 173 291 298 311 123 325 332 | 2 45 118 154 197 315 259",
    "surfing": "29 105 214 254 316 | 32 202 208 91 245 27 244",
    "skateboarding": "8 102 119 243 156 96 62 88 | 57 92 97 150 153 165 186 191 252 268 192",
    "baseball": "175 343 350 178 346 51 | 185 130 82 271 340 65 198 166 48",
    "kite": "244 307 | 5 204 203 27 170 192",
}
_OF_FACES = {
    "eating": "215 294 216 240 | 274 78 205 234 351 363 329 108 306 47 101 226 98 309",
    "toothbrush": "101 158 226 | 189",
}
_OF_THINGS = {
    "motorcyclist": "251 312 288 360 | 201 224 117 146 181",
    "horse": "100 223 257 161 | 9 25 330 14 342",
    "giraffe": "53 68 | 225",
    "group portrait": "1 37 128 | 46 195 272 193",
    "laptop": "44 276 28 264 | 283 359 43 89 218 227 266 293 7 149 285 335 355",
    "zebra": "145 281 112 | 299",
    "cat": "70 155 183 149 | 109 212 285 260 61 209",
    "pizza": "72 194 63 151 184 | 19 179 234 127 46 240 327 294",
    "kitchen": "18 210 115 | 87 253 262 39 217 321 327 121 125 229 127",
    "bathroom": "56 258 292 347 137 77 | 109 189 282 241 70 183 331 61 125",
    "bedroom": "0 263 308 339 | 86 235 140 13 336 246 38 99",
    "street": "95 181 117 30 | 171 310 267",
    "elephant": "199 248 | 94 236",
    "fruit stall": "174 280 338 136 | 337 120 278",
    "living room": "66 232 | 279 362 22 305 319 17 361 313 42 231 356",
    "dog": "182 273 218 13 | 259 209",
}
_LISTS = {**_OF_FIGURES, **_OF_FACES, **_OF_THINGS}

ARE_FIGURES, ARE_FACES = set(_OF_FIGURES), set(_OF_FACES)
PLAINLY = {name: [int(one) for one in text.partition("|")[0].split()] for name, text in _LISTS.items()}
AT_ALL = {name: {int(one) for one in text.replace("|", "").split()} for name, text in _LISTS.items()}
