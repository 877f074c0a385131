       IDENTIFICATION DIVISION.
       PROGRAM-ID. UB410.
      ******************************************************************
      * WATER BILLING - PRICE METER READINGS, PRINT BILLING REGISTER.  *
      * IN:  READING CARDS ON SYSIN.    OUT: REGISTER ON SYSOUT.       *
      * RC 4 IF ANY CARD WAS REJECTED.                                 *
      *----------------------------------------------------------------*
      * 03/87  WRITTEN.                                                *
      * 11/89  BLOCKS PRORATED BY DAYS IN PERIOD.                      *
      * 06/92  TAX MOVED TO COMMON ROUTINE.                            *
      * 02/95  MONTH END ADJUSTMENT.                                   *
      * 08/98  CENTURY WINDOW.                                         *
      ******************************************************************
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT READINGS ASSIGN TO KEYBOARD
               ORGANIZATION IS LINE SEQUENTIAL.

       DATA DIVISION.
       FILE SECTION.
       FD  READINGS.
           COPY "RDGREC.cpy".

       WORKING-STORAGE SECTION.
       01  WS-SWITCHES.
           05  WS-EOF-SW           PIC X        VALUE 'N'.
               88  END-OF-READINGS              VALUE 'Y'.
           05  WS-REASON           PIC X(16)    VALUE SPACES.
               88  CARD-OK                      VALUE SPACES.

      *    STANDING CHARGE, TWO BLOCK SIZES, THREE RATES. PER 30 DAYS.
       01  TARIFF-VALUES.
           05  FILLER PIC X(27) VALUE '085000100015112501687524150'.
           05  FILLER PIC X(27) VALUE '240001000400149501312511875'.
       01  TARIFF-TABLE REDEFINES TARIFF-VALUES.
           05  TARIFF OCCURS 2 TIMES.
               10  TF-STANDING     PIC 99V99.
               10  TF-BLOCK        PIC 9(4)     OCCURS 2 TIMES.
               10  TF-RATE         PIC 9V9(4)   OCCURS 3 TIMES.

       01  WS-DATE.
           05  WS-CCYY.
               10  WS-CC           PIC 99.
               10  WS-YY           PIC 99.
           05  WS-MM               PIC 99.
           05  WS-DD               PIC 99.
       01  FILLER REDEFINES WS-DATE.
           05  WS-YEAR             PIC 9(4).
           05  FILLER              PIC X(4).
       01  FILLER REDEFINES WS-DATE.
           05  FILLER              PIC XX.
           05  WS-YYMMDD           PIC 9(6).
       01  WS-DATE-N REDEFINES WS-DATE PIC 9(8).

       01  WS-WORK.
           05  TX                  PIC S9(4)    COMP.
           05  BX                  PIC S9(4)    COMP.
           05  WS-QUOT             PIC S9(4)    COMP.
           05  WS-REM              PIC S9(4)    COMP.
           05  WS-SERIAL           PIC S9(7)    COMP-3.
           05  WS-FROM-SERIAL      PIC S9(7)    COMP-3.
           05  WS-DAYS             PIC S9(5)    COMP-3.
           05  WS-USAGE            PIC S9(7)    COMP-3.
           05  WS-LEFT             PIC S9(7)    COMP-3.
           05  WS-UNITS            PIC S9(7)    COMP-3.
           05  WS-AMT              PIC S9(7)V99 COMP-3.
           05  WS-STANDING         PIC S9(7)V99 COMP-3.
           05  WS-WATER            PIC S9(7)V99 COMP-3.
           05  WS-TOTAL            PIC S9(7)V99 COMP-3.

       01  TAX-AREA.
           05  TAX-PCT             PIC 9V99     VALUE 5.50.
           05  TAX-BASE            PIC S9(7)V99 COMP-3.
           05  TAX-WORK            PIC S9(7)V999 COMP-3.
           05  TAX-AMT             PIC S9(7)V99 COMP-3.

       01  WS-CONTROL-TOTALS.
           05  CT-BILLED           PIC S9(7)    COMP-3 VALUE ZERO.
           05  CT-REJECTED         PIC S9(7)    COMP-3 VALUE ZERO.

       01  HEADING-LINE.
           05  FILLER PIC X(28) VALUE 'ACCOUNT T READ ON    DAYS  U'.
           05  FILLER PIC X(28) VALUE 'SAGE STANDING      WATER    '.
           05  FILLER PIC X(17) VALUE '   TAX      TOTAL'.
       01  DETAIL-LINE.
           05  DL-ACCOUNT          PIC X(8).
           05  DL-TARIFF           PIC XX.
           05  DL-DATE             PIC 9(4)/99/99.
           05  DL-DAYS             PIC Z(4)9.
           05  DL-USAGE            PIC Z(6)9.
           05  DL-STANDING         PIC Z(5)9.99.
           05  DL-WATER            PIC BZZZ,ZZ9.99.
           05  DL-TAX              PIC BZZ,ZZ9.99.
           05  DL-TOTAL            PIC BZZZ,ZZ9.99.
       01  TRAILER-LINE.
           05  FILLER              PIC X(6)     VALUE 'BILLED'.
           05  TL-BILLED           PIC Z(6)9.
           05  FILLER              PIC X(10)    VALUE '  REJECTED'.
           05  TL-REJECTED         PIC Z(6)9.

       PROCEDURE DIVISION.
       0000-MAIN.
           OPEN INPUT READINGS.
           DISPLAY HEADING-LINE.
           PERFORM 9000-READ.
           PERFORM 1000-CARD THRU 1000-EXIT UNTIL END-OF-READINGS.
           MOVE CT-BILLED TO TL-BILLED.
           MOVE CT-REJECTED TO TL-REJECTED.
           DISPLAY TRAILER-LINE.
           CLOSE READINGS.
           IF CT-REJECTED > ZERO MOVE 4 TO RETURN-CODE.
           STOP RUN.

       1000-CARD.
           PERFORM 2000-EDIT THRU 2000-EXIT.
           IF NOT CARD-OK
               ADD 1 TO CT-REJECTED
               DISPLAY RD-ACCOUNT '  *** ' WS-REASON ' ***'
               GO TO 1000-NEXT.
           PERFORM 3000-PRICE.
           PERFORM 4000-PRINT.
       1000-NEXT.
           PERFORM 9000-READ.
       1000-EXIT.
           EXIT.

       2000-EDIT.
           MOVE 'NOT NUMERIC' TO WS-REASON.
           IF RD-FIGURES NOT NUMERIC GO TO 2000-EXIT.
           MOVE 'UNKNOWN TARIFF' TO WS-REASON.
           IF NOT RD-DOMESTIC AND NOT RD-TRADE GO TO 2000-EXIT.
           MOVE RD-FROM TO WS-YYMMDD.
           PERFORM 8000-WINDOW.
           PERFORM 8100-MONTH-END.
           PERFORM 8200-SERIAL.
           MOVE WS-SERIAL TO WS-FROM-SERIAL.
           MOVE RD-TO TO WS-YYMMDD.
           PERFORM 8000-WINDOW.
           MOVE WS-DATE-N TO DL-DATE.
           INSPECT DL-DATE REPLACING ALL '/' BY '-'.
           PERFORM 8200-SERIAL.
           SUBTRACT WS-FROM-SERIAL FROM WS-SERIAL GIVING WS-DAYS.
           MOVE 'BAD PERIOD' TO WS-REASON.
           IF WS-DAYS < 1 OR > 720 GO TO 2000-EXIT.
           MOVE SPACES TO WS-REASON.
       2000-EXIT.
           EXIT.

       3000-PRICE.
           IF RD-DOMESTIC MOVE 1 TO TX ELSE MOVE 2 TO TX.
           SUBTRACT RD-PREVIOUS FROM RD-PRESENT GIVING WS-USAGE.
           IF WS-USAGE IS NEGATIVE ADD 100000 TO WS-USAGE.
           COMPUTE WS-STANDING = TF-STANDING (TX) * WS-DAYS / 30.
           MOVE ZERO TO WS-WATER.
           MOVE WS-USAGE TO WS-LEFT.
           PERFORM 3100-BLOCK VARYING BX FROM 1 BY 1 UNTIL BX > 3.
           ADD WS-STANDING WS-WATER GIVING TAX-BASE.
           PERFORM 8500-TAX.
           ADD TAX-BASE TAX-AMT GIVING WS-TOTAL.

       3100-BLOCK.
           MOVE WS-LEFT TO WS-UNITS.
           IF BX < 3
               COMPUTE WS-UNITS = TF-BLOCK (TX BX) * WS-DAYS / 30.
           IF WS-UNITS > WS-LEFT MOVE WS-LEFT TO WS-UNITS.
           SUBTRACT WS-UNITS FROM WS-LEFT.
           MULTIPLY WS-UNITS BY TF-RATE (TX BX) GIVING WS-AMT ROUNDED.
           ADD WS-AMT TO WS-WATER.

       4000-PRINT.
           MOVE RD-ACCOUNT TO DL-ACCOUNT.
           MOVE RD-TARIFF TO DL-TARIFF.
           MOVE WS-DAYS TO DL-DAYS.
           MOVE WS-USAGE TO DL-USAGE.
           MOVE WS-STANDING TO DL-STANDING.
           MOVE WS-WATER TO DL-WATER.
           MOVE TAX-AMT TO DL-TAX.
           MOVE WS-TOTAL TO DL-TOTAL.
           DISPLAY DETAIL-LINE.
           ADD 1 TO CT-BILLED.

       8000-WINDOW.
           IF WS-YY < 50 MOVE 20 TO WS-CC ELSE MOVE 19 TO WS-CC.

       8100-MONTH-END.
           DIVIDE WS-YEAR BY 4 GIVING WS-QUOT REMAINDER WS-REM.
           IF WS-MM = 2
               IF WS-DD = 29 OR (WS-DD = 28 AND WS-REM NOT = ZERO)
                   MOVE 30 TO WS-DD.

       8200-SERIAL.
           IF WS-DD > 30 MOVE 30 TO WS-DD.
           COMPUTE WS-SERIAL = WS-YEAR * 360 + WS-MM * 30 + WS-DD.

       8500-TAX.
           COMPUTE TAX-WORK ROUNDED = TAX-BASE * TAX-PCT / 100.
           ADD TAX-WORK ZERO GIVING TAX-AMT ROUNDED.

       9000-READ.
           READ READINGS AT END MOVE 'Y' TO WS-EOF-SW.
