"""The numbers that the data, the references and the peers must agree on."""

HEIGHT, WIDTH, PITCH = 1080, 1920, 2048
PHOTO = (1333, 2000)
SHRUNK, ENLARGED = (720, 1280), (2160, 3840)

SIDE, FILL = 640, 114
FIT_HEIGHT = SIDE * HEIGHT // WIDTH
MARGIN = (SIDE - FIT_HEIGHT) // 2

CLASSIFIER_SIDE = 224
MEAN, DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)

CROPS, CROP = 50, (112, 112)
GAUSSIAN = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)  # OpenCV's default for 5 taps.

# BT.601, limited range: what a step of Y, U or V adds to R, G and B.
FROM_Y, FROM_U, FROM_V = 1.164384, (0.0, -0.391762, 2.017232), (1.596027, -0.812968, 0.0)

TOP = 50
CLASSES, CANDIDATES, CAPACITY = 80, 8400, 300
SCORE_THRESHOLD, IOU_THRESHOLD = 0.25, 0.45
