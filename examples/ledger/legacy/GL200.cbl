       IDENTIFICATION DIVISION.
       PROGRAM-ID. GL200.
      * POSTS THE DAY'S PAYMENTS AND INTEREST TO THE ACCOUNTS.
      * ALL FOUR FILES ARE IN EBCDIC. THIS COMPILER'S OWN TEXT IS
      * ASCII, SO THE CODES ARE WRITTEN AS BYTES.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT OLD-FILE ASSIGN TO "ACCOUNTS.DAT".
           SELECT POSTING-FILE ASSIGN TO "POSTINGS.DAT".
           SELECT NEW-FILE ASSIGN TO "NEWMAST.DAT".
           SELECT REJECT-FILE ASSIGN TO "REJECTS.DAT".
       DATA DIVISION.
       FILE SECTION.
       FD  OLD-FILE.
       01  OLD-REC                 PIC X(48).
       FD  POSTING-FILE.
       COPY POSTING.
       FD  NEW-FILE.
       01  NEW-REC                 PIC X(48).
       FD  REJECT-FILE.
       COPY REJECT.
       WORKING-STORAGE SECTION.
       COPY ACCOUNT.
       01  CODES.
           05  CODE-FROZEN         PIC X VALUE X"C6".
           05  CODE-INTEREST       PIC X VALUE X"C9".
           05  TEXT-UNKNOWN        PIC X(8) VALUE X"E4D5D2D5D6E6D540".
           05  TEXT-FROZEN         PIC X(8) VALUE X"C6D9D6E9C5D54040".
           05  TEXT-NO-FUNDS       PIC X(8) VALUE X"D5D640C6E4D5C4E2".
       01  ACCOUNTS.
           05  ACCOUNT OCCURS 5000.
               10  ACCOUNT-KEY     PIC X(6).
               10  FILLER          PIC X(42).
       01  WS-ACCOUNTS             PIC 9(4) VALUE 0.
       01  WS-AT                   PIC 9(4).
       01  WS-READ                 PIC 9(7) VALUE 0.
       01  WS-REJECTED             PIC 9(7) VALUE 0.
       01  WS-AMOUNT               PIC S9(9)V99.
       01  WS-END                  PIC X.
       PROCEDURE DIVISION.
       1000-MAIN.
           OPEN INPUT OLD-FILE POSTING-FILE
                OUTPUT NEW-FILE REJECT-FILE
           PERFORM UNTIL WS-END = "A"
               READ OLD-FILE
                   AT END MOVE "A" TO WS-END
                   NOT AT END
                       ADD 1 TO WS-ACCOUNTS
                       MOVE OLD-REC TO ACCOUNT (WS-ACCOUNTS)
               END-READ
           END-PERFORM
           PERFORM UNTIL WS-END = "P"
               READ POSTING-FILE
                   AT END MOVE "P" TO WS-END
                   NOT AT END PERFORM 2000-POST
               END-READ
           END-PERFORM
           PERFORM VARYING WS-AT FROM 1 BY 1 UNTIL WS-AT > WS-ACCOUNTS
               WRITE NEW-REC FROM ACCOUNT (WS-AT)
           END-PERFORM
           CLOSE OLD-FILE POSTING-FILE NEW-FILE REJECT-FILE
           DISPLAY "READ " WS-READ " NOT POSTED " WS-REJECTED
           STOP RUN.
       2000-POST.
           ADD 1 TO WS-READ
           PERFORM VARYING WS-AT FROM 1 BY 1 UNTIL WS-AT > WS-ACCOUNTS
                   OR ACCOUNT-KEY (WS-AT) = POST-ACCT
               CONTINUE
           END-PERFORM
           IF WS-AT > WS-ACCOUNTS
               MOVE TEXT-UNKNOWN TO REJ-REASON
               PERFORM 3000-REJECT
               EXIT PARAGRAPH
           END-IF
           MOVE ACCOUNT (WS-AT) TO ACCOUNT-REC
           IF POST-KIND = CODE-INTEREST
               COMPUTE WS-AMOUNT ROUNDED = BALANCE * RATE
           ELSE
               MOVE AMOUNT TO WS-AMOUNT
           END-IF
           EVALUATE TRUE
               WHEN ACCT-STATUS = CODE-FROZEN
                   MOVE TEXT-FROZEN TO REJ-REASON
                   PERFORM 3000-REJECT
               WHEN POST-KIND NOT = CODE-INTEREST AND WS-AMOUNT < 0
                       AND BALANCE + WS-AMOUNT + OVERDRAFT < 0
                   MOVE TEXT-NO-FUNDS TO REJ-REASON
                   PERFORM 3000-REJECT
               WHEN OTHER
                   ADD WS-AMOUNT TO BALANCE ON SIZE ERROR CONTINUE
                   END-ADD
                   ADD 1 TO POSTINGS ON SIZE ERROR CONTINUE
                   END-ADD
                   MOVE POST-DATE TO LAST-POSTED
                   MOVE ACCOUNT-REC TO ACCOUNT (WS-AT)
           END-EVALUATE.
       3000-REJECT.
           ADD 1 TO WS-REJECTED
           MOVE WS-READ TO REJ-NUMBER
           MOVE POST-ACCT TO REJ-ACCT
           WRITE REJECT-REC.
