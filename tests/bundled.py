"""The usual model of each bundled data set."""

FORMULAS = {
    "banks": "LNSUM + DBSUM + INCSUM ~ STEXP + FASUM + INPSUM",
    "electricity": "Energy + Length + Customers ~ OPEX + CAPEX",
    "rice": "PROD ~ AREA + LABOR + NPK + OTHER",
    "schools": "y1 + y2 + y3 ~ x1 + x2 + x3 + x4 + x5",
}
