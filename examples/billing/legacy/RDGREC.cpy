      * METER READING CARD. READINGS IN CUBIC METRES, DATES YYMMDD.
       01  READING-CARD.
           05  RD-ACCOUNT          PIC X(6).
           05  RD-TARIFF           PIC X.
               88  RD-DOMESTIC                  VALUE 'D'.
               88  RD-TRADE                     VALUE 'T'.
           05  RD-FIGURES.
               10  RD-FROM         PIC 9(6).
               10  RD-TO           PIC 9(6).
               10  RD-PREVIOUS     PIC 9(5).
               10  RD-PRESENT      PIC 9(5).
           05  FILLER              PIC X(51).
