"""The figures in Duan, Yang and Tam (2021), which reports show beside their own."""

TABLE_1 = {
    "Random": (0.73, 49.29, 50.63),
    "DICE": (99.46, 99.68, 99.78),
    "NEKG": (99.50, 99.78, 99.96),
}

# Table 2 has a figure for each range, from 0 to one of these.
HIGHS = (99, 999, 9999)
TABLE_2 = {
    "list_maximum": {"Random": (0.92, 0.69, 0.68), "DICE": (0.97, 0.97, 0.96), "NEKG": (0.98, 0.96, 0.97)},
    "decoding": {"Random": (24.79, 290.32, 2883.49), "DICE": (0.42, 0.81, 2.98), "NEKG": (0.07, 0.09, 0.79)},
    "addition": {"Random": (11.59, 395.78, 4136.60), "DICE": (0.63, 3.72, 28.50), "NEKG": (0.02, 0.12, 5.37)},
}

# Micro and macro F1 on the market comments of Numeracy-600K.
TABLE_3 = {"Numbers ignored": (48.40, 43.87), "DICE": (59.55, 60.86), "NEKG": (60.66, 59.80)}
